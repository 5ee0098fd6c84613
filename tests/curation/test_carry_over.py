"""A corpus that changes costs the identifier and the scorer only its new text, and ends as a fresh ingest would."""

import json

import pytest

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


def test_scores_that_a_wider_run_paid_for_stay(tmp_path):
    work = prepared(tmp_path / "grown", {"a.tsv": OLD})
    ingest(work, {"a.tsv": NEW + OLD})
    work.run(SCORE, "--where", "line <= 2")
    assert work.rows("scores", "pair_id") == [1, 2, *range(5, 45)]
