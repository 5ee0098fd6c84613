import json
import os
import re

import pytest

from bitextlake.corpus.tables import PAIRS
from bitextlake.engine.storage.locate import locate
from bitextlake.methods.mining import candidates
from tests import invented
from tests.conftest import Workspace

GOLD, SOURCES, TARGETS = invented.comparable(40, 160, 0)
COPY = "Berlin Hamburg Bremen Dresden Leipzig 2020."
MINE = "mine --langs en-de --corpus mined --src en --tgt de"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("mine"))
    for folder, sentences in (("en", SOURCES), ("de", TARGETS)):
        for at in range(0, 200, 50):
            work.write(f"{folder}/{at:03}.txt", f"{COPY}\n\n{' '.join(sentences[at : at + 50])}\n{sentences[0]}\n")
    work.write("gold.tsv", [*GOLD, ("Not there.", "Nicht da.")])
    invented.import_lexicon(work)
    work.said = work.run(f"{MINE} --min-score 0.3 --gold gold.tsv --out mined.lexacc")
    return work


def test_the_hidden_pairs_become_a_corpus_in_the_order_of_their_margins(lake):
    rows = lake.rows("pairs", corpus="mined")
    assert sorted((row["src"], row["tgt"]) for row in rows) == sorted(GOLD)
    assert [row["line"] for row in rows] == list(range(1, 41))
    margins = lake.rows("scores", "score", corpus="mined", scorer="margin")
    assert margins == sorted(margins, reverse=True) == [row["publisher_score"] for row in rows]
    for row in rows:
        meta = dict(row["meta"])
        assert row["tgt"] in lake.lines(f"de/{meta['tgt_doc']}")[int(meta["tgt_line"]) - 1]
    assert lake.rows("corpus_stats", "read", "kept", corpus="mined") == [(40, 40)]
    assert "mined from" in lake.run("why mined.mined:1")
    assert "skipped" in lake.attempt("score --corpus mined --scorer lexacc").err
    assert "skipped" in lake.attempt(f"{MINE} --min-score 0.3 --gold gold.tsv").err


def test_the_job_and_its_export_record_their_own_lineage(lake):
    mine, export = [run for run in lake.rows("runs") if run["job"] in ("mine", "export")][:2]
    assert (mine["job"], export["job"]) == ("mine", "export")
    own = {"pairs", "rejects", "scores", "collections", "gold_results"}
    assert {name.partition("/")[0] for name in dict(mine["fingerprints"])} - {"verdicts", "corpus_stats"} == own
    assert own - {"rejects"} <= set(dict(mine["table_versions"]))
    assert "exclusions" in {name.partition("/")[0] for name in dict(export["fingerprints"])}
    assert own.isdisjoint(dict(export["table_versions"]))


def test_documents_that_were_saved_again_unchanged_are_not_mined_again(lake):
    before, document = lake.versions(), lake.folder / "en/000.txt"
    os.utime(document, (1, 1))
    assert "skipped" in lake.attempt(f"{MINE} --min-score 0.3").err
    assert lake.versions() == before
    [source] = lake.reader().one(PAIRS, ("en-de", "mined")).facts.sources
    assert source.files[0].stamp == locate(str(document)).stat().stamp


def test_gold_figures(lake):
    margins = lake.rows("scores", "score", corpus="mined", scorer="margin")
    for row in lake.rows("gold_results", corpus="mined"):
        found = sum(margin >= row["threshold"] for margin in margins)
        assert (row["mined"], row["precision"], row["recall"]) == (found, 100, pytest.approx(100 * found / 41))
    assert "The best F1 on 41 gold pairs is 98.8" in lake.said
    lake.check_table("gold_results")


def test_the_originals_format_is_written_and_read(lake):
    first = lake.rows("pairs", "src", "tgt", "publisher_score", corpus="mined")
    assert lake.lines("mined.lexacc")[:4] == [f"\ufeff{first[0][0]}", first[0][1], str(first[0][2]), ""]
    lake.write(
        "results.txt", re.sub(r"(?m)^0\.", "0,", (lake.folder / "mined.lexacc").read_text()).replace("\n", "\r\n")
    )
    lake.run("ingest results.txt --langs en-de --corpus read")
    assert lake.rows("pairs", "src", "tgt", "publisher_score", corpus="read") == first
    assert "--replace" in lake.refusal("mine --langs en-de --corpus read --src en --tgt de")
    lake.write("cut.txt", "\n".join(lake.lines("mined.lexacc")[:6]))
    assert "cut.txt:5 does not start" in lake.refusal("ingest cut.txt --langs en-de --corpus cut")


def test_direction_and_tasks_change_nothing_and_blocks_lose_no_pair(lake, monkeypatch):
    columns = ("line", "src", "tgt", "publisher_score", "meta")
    monkeypatch.setattr(candidates, "_LEAST_TASK_SENTENCES", 10)
    lake.run("mine --langs de-en --corpus turned --src de --tgt en --min-score 0.3")
    assert lake.rows("pairs", *columns, corpus="turned") == lake.rows("pairs", *columns, corpus="mined")
    monkeypatch.setattr(candidates, "BLOCK_SENTENCES", 110)
    lake.run("mine --langs en-de --corpus blocks --src en --tgt de --min-score 0.3")
    assert sorted(lake.rows("pairs", "src", "tgt", corpus="blocks")) == sorted(GOLD)


def test_only_aligned_documents_are_searched_and_a_changed_one_stops_the_export(lake):
    for code, sentences in (("en", SOURCES), ("de", TARGETS)):
        rows = [{"id": f"{code}{at // 100}", "text": text} for at, text in enumerate(sentences)]
        lake.write(f"{code}.jsonl", "\n".join(map(json.dumps, rows)))
    command = "mine --langs en-de --corpus aligned --src en.jsonl --tgt de.jsonl --alignment a.tsv --min-score 0.3"
    lake.write("a.tsv", "en0\tde1\t0.9\nen0\tde1\t0.9\n")
    lake.run(command)
    expected = [(src, tgt) for src, tgt in GOLD if src in SOURCES[:100] and tgt in TARGETS[100:]]
    assert sorted(lake.rows("pairs", "src", "tgt", corpus="aligned")) == sorted(expected)
    lake.write("a.tsv", "en0\tde1\nde0\ten1\n")
    assert "is stale. Mine it again" in lake.refusal("export --langs en-de --corpus aligned --out a.out.tsv")
    assert "a.tsv:2 names 'de0', which is not among the en documents" in lake.refusal(command)


def test_it_beats_the_original_on_its_own_sets(work, data):
    folder = data / "lexacc-original"
    work.run("lexicon --langs en-de --dic", folder / "dict", "--res", folder / "res")
    for code in ("en", "de"):
        lines = (folder / f"sets/captions-100to1/{code}.txt").read_text().splitlines(keepends=True)
        for at in range(0, len(lines), 25):
            work.write(f"{code}/{at}.txt", "".join(lines[at : at + 25]))
    work.write("aligned.txt", [(f"en\\{at}.txt", f"de\\{at}.txt", 1) for at in range(0, len(lines), 25)])
    for name, original in {"news-10to1": 67.1, "captions-10to1": 69.4, "captions-100to1": 78.7}.items():
        place = folder / "sets" / name
        given = (
            ["--alignment", "aligned.txt"] if "100" in name else ["--src", place / "en.txt", "--tgt", place / "de.txt"]
        )
        work.run(f"mine --langs en-de --corpus {name} --one-per-line --gold", place / "gold.tsv", *given)
        assert max(work.rows("gold_results", "f1", corpus=name)) >= original + 5
    work.run("ingest --langs en-de --corpus theirs", folder / "outputs/news-10to1.txt")
    assert work.rows("pairs", "src", "publisher_score", corpus="theirs")[1] == ("It's 36 years old.", 0.90095579624176)


def test_a_named_script_holds_for_a_mined_corpus(lake):
    lake.run("mine --langs en-de-Cyrl --corpus promised --src en --tgt de --min-score 0.3")
    said = lake.run("check --corpus promised --skip misaligned,wrong_language")
    assert "wrong_script dropped 100% of promised" in said
    assert "mine it again with `--langs en-de-Latn`" in said
