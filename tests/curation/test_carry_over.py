"""A corpus that changes costs the identifier and the scorer only its new text, and ends as a fresh ingest would."""

import json
from itertools import pairwise

import pytest

from bitextlake.corpus.tables import ScoreFacts
from bitextlake.text.lid.cld2 import Cld2
from tests import invented
from tests.conftest import Workspace

PLUGIN = """
from pathlib import Path
import pyarrow.compute as pc
from bitextlake.scoring.scorer import Scorer, Scores

class Letters(Scorer):
    name = "letters"

    def score(self, sources, targets):
        with Path({seen!r}).open("a") as seen:
            seen.write("".join(text + "\\n" for text in sources.to_pylist()))
        lengths = pc.utf8_length(targets).to_numpy()
        return Scores(lengths / 100, lengths[:, None])
"""
OLD, NEW = invented.pairs(40, 0), invented.pairs(4, 1)
FAILING = [("The same on both sides.", "The same on both sides.")]
CHECK, SCORE = "check --skip wrong_language,mixed_language", "score --scorer letters --scorer-plugin letters.py"
TABLES = ("pairs", "checks", "failures", "scores", "verdicts", "corpus_stats")


def ingest(work, files, mode=""):
    for name, rows in files.items():
        work.write(name, rows)
    work.run(f"ingest {' '.join(files)} --langs en-de --corpus web {mode}")


def prepared(folder, files, where=()):
    work = Workspace(folder)
    work.write("letters.py", PLUGIN.format(seen=str(folder.parent / "seen")))
    ingest(work, files)
    work.run(CHECK)
    work.run(SCORE, *where)
    work.write("../seen", "")
    return work


def counts(work, command):
    return json.loads(work.run(f"{command} --json"))["jobs"][0]["counts"]


@pytest.mark.parametrize(
    ("given", "mode", "whole"),
    [
        ({"b.tsv": NEW}, "--append", {"a.tsv": OLD, "b.tsv": NEW}),
        ({"a.tsv": OLD + NEW}, "", None),
        ({"a.tsv": [*NEW[:2], *OLD[30:], ("no target",), *NEW[2:], *OLD[:20], OLD[0]]}, "", None),
        ({"0.tsv": NEW, "1.tsv": OLD[::-1]}, "--replace", None),
    ],
    ids=["another file", "more lines", "edited", "a new release"],
)
def test_only_new_text_is_measured_and_scored(tmp_path, monkeypatch, given, mode, whole):
    work = prepared(tmp_path / "grown", {"a.tsv": OLD})
    fresh = prepared(tmp_path / "fresh", whole or given)
    asked, identify = [], Cld2.identify
    monkeypatch.setattr(
        Cld2, "identify", lambda self, texts, code: asked.extend(texts.to_pylist()) or identify(self, texts, code)
    )
    ingest(work, given, mode)
    assert "stale" in work.refusal("export --langs en-de --out out.tsv")
    asked.clear()
    assert counts(work, CHECK)["measured"] == counts(work, SCORE)["scored"] == len(NEW)
    assert sorted(asked) == sorted(text.lower() for pair in NEW for text in pair)
    assert sorted(work.lines("../seen")) == sorted(source for source, _ in NEW)
    for table in TABLES:
        assert work.rows(table) == fresh.rows(table), table
    assert work.rows("runs", "fingerprints")[-1] == fresh.rows("runs", "fingerprints")[-1]


def test_rows_last_through_several_changes_and_are_never_those_of_other_text(tmp_path):
    work = prepared(tmp_path / "grown", {"a.tsv": OLD})
    ingest(work, {"b.tsv": NEW[:2]}, "--append")
    work.run("maintain --retain-hours 0")
    ingest(work, {"a.tsv": NEW[2:] + OLD[5:], "b.tsv": NEW[:2]})
    lengths = {pair_id: len(target) / 100 for pair_id, target in work.rows("pairs", "pair_id", "tgt")}
    assert work.rows("scores", "pair_id", "score") == [(number, lengths[number]) for number in range(3, 38)]
    assert "stale" in work.refusal("bucket --scorer letters")
    assert counts(work, SCORE)["scored"] == len(NEW)

    ingest(work, {"c.tsv": invented.pairs(5, 2)}, "--replace")
    assert work.rows("scores") == work.rows("checks") == []


def test_another_scorer_or_identifier_starts_afresh(tmp_path, lid176):
    work = prepared(tmp_path / "grown", {"a.tsv": OLD})
    ingest(work, {"b.tsv": NEW}, "--append")
    work.write("letters.py", PLUGIN.format(seen=str(tmp_path / "seen")).replace("/ 100", "/ 10"))
    assert counts(work, SCORE)["scored"] == counts(work, f"{CHECK} --lid-model {lid176}")["measured"] == 44
    assert work.rows("scores", "score") == [len(target) / 10 for _, target in OLD + NEW]


def test_under_a_condition_the_scores_are_those_of_a_fresh_run(tmp_path):
    where, changed = ("--where", "line <= 20"), {"a.tsv": NEW + OLD}
    work, fresh = prepared(tmp_path / "grown", {"a.tsv": OLD}, where), prepared(tmp_path / "fresh", changed, where)
    ingest(work, changed)
    work.run(SCORE, *where)
    assert len(work.lines("../seen")) == len(NEW)
    assert work.rows("scores") == fresh.rows("scores")


@pytest.mark.parametrize(("selections", "is_only"), [(["a"], True), (["a", "b"], False)])
def test_an_earlier_release_s_single_run_counts_as_its_only_condition(selections, is_only):
    facts = ScoreFacts(flags="", by="", pairs=1, basis="", where="kept", selections=selections)
    assert (facts.has_only_run_with("kept"), facts.has_only_run_with("line < 9")) == (is_only, False)


def test_scores_that_a_wider_run_paid_for_stay(tmp_path):
    work = prepared(tmp_path / "grown", {"a.tsv": OLD})
    ingest(work, {"a.tsv": NEW + OLD})
    work.run(SCORE, "--where", "line <= 2")
    assert work.rows("scores", "pair_id") == [1, 2, *range(5, 45)]


def test_a_killed_run_is_not_resumed_once_the_rows_that_it_built_on_are_gone(tmp_path):
    work = Workspace(tmp_path)
    plugin = PLUGIN.format(seen=str(tmp_path / "seen")) + "    pairs_per_second = 0.0001\n"
    failing = f"assert not (Path({str(tmp_path / 'fail')!r}).exists() and {NEW[-1][0]!r} in sources.to_pylist())"
    plugin = plugin.replace("lengths = ", f"{failing}\n        lengths = ")
    work.write("letters.py", plugin)
    ingest(work, {"a.tsv": OLD})
    work.run(SCORE)
    ingest(work, {"b.tsv": NEW}, "--append")
    fail = work.write("fail", "")
    assert "AssertionError" in work.refusal(SCORE)
    fail.unlink()
    for code in (plugin.replace("/ 100", "/ 10"), plugin):
        work.write("letters.py", code)
        work.run(SCORE)
    assert work.rows("scores", "score") == [len(target) / 100 for _, target in OLD + NEW]


def test_quality_is_kept_unless_it_lacked_a_lexacc_score_that_it_now_has(work):
    good, others = invented.pairs(20, 2), invented.pairs(21, 3)
    bad = [(source, target) for (source, _), (_, target) in pairwise(others)]
    work.write("labels.tsv", [("en", "de", "label"), *((*pair, 4) for pair in good), *((*pair, 1) for pair in bad)])
    work.run("audit import labels.tsv --langs en-de --corpus graded --scheme cceval --annotator first")
    invented.import_lexicon(work)
    for command in (CHECK, "score --scorer lexacc", "audit fit"):
        work.run(command)
    assert work.rows("quality_models", "features") == [["shipped", "characters", "checks", "lexacc"]]

    def scored(corpus, lexacc_up_to=1000):
        """How many pairs cost quality a score, when lexacc has seen only those of so many characters."""
        work.run(f"{CHECK} --corpus {corpus} --max-chars {lexacc_up_to}")
        work.run(f"score --scorer lexacc --where kept --corpus {corpus}")
        work.run(f"{CHECK} --corpus {corpus} --max-chars 1000")
        return counts(work, f"score --scorer quality --where kept --corpus {corpus}")["scored"]

    ingest(work, {"a.tsv": OLD[:30] + FAILING})
    assert scored("web", lexacc_up_to=60) == 30
    ingest(work, {"a.tsv": OLD + FAILING})
    assert scored("web") == len(OLD)
    ingest(work, {"a.tsv": NEW + OLD + FAILING})
    assert scored("web") == len(NEW)
    work.run("score --scorer quality --where kept --corpus web --save-as fresh")
    grown, fresh = (work.rows("scores", "pair_id", "score", scorer=name, corpus="web") for name in ("quality", "fresh"))
    assert grown == fresh
