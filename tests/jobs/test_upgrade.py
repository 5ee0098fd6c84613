"""What earlier readers read is read again, and keeps what was made from it if they were right."""

import json
from contextlib import contextmanager
from dataclasses import replace

import pytest

from bitextlake.curation.ingest import inputs
from tests.samples import PAIRS


@contextmanager
def earlier_readers(**read_as):
    """`read_as` has the columns that they chose."""
    find = inputs._readers
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "VERSION", 1)
        patch.setattr(inputs, "own_settings", lambda *_: {})
        patch.setattr(inputs, "_readers", lambda files, hints: find(files, replace(hints, **read_as)))
        yield


@pytest.mark.parametrize("mode", ["", "--replace", "--append", "--sync"])
def test_a_corpus_that_was_read_rightly_keeps_its_measurements(work, mode):
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{en}</seg></tuv><tuv xml:lang="de"><seg>{de}</seg></tuv></tu>' for en, de in PAIRS
    )
    work.write("in/a.tmx", f'<tmx version="1.4"><body>{units}</body></tmx>')
    work.write("in/b.tsv", [(*pair, "0.5") for pair in PAIRS])
    with earlier_readers():
        work.run("ingest in --langs en-de --corpus web")
    work.run("check")
    pairs = work.rows("pairs")
    assert "earlier version" in work.attempt(f"ingest in --langs en-de --corpus web {mode}").err
    assert work.rows("pairs") == pairs
    assert "skipped" in work.attempt("check").err
    assert "skipped" in work.attempt(f"ingest in --langs en-de --corpus web {mode}").err


@pytest.mark.parametrize("misread", [{"src_col": "3", "tgt_col": "2"}, {"src_col": "1", "tgt_col": "2"}])
def test_a_corpus_with_a_wrong_column_or_no_score_is_corrected(work, misread):
    work.write("a.tsv", [("en", "de", "note", "score"), *((en, de, f"On {en}", "0.5") for en, de in PAIRS)])
    with earlier_readers(**misread):
        work.run("ingest a.tsv --langs en-de --corpus web")
    work.run("check")
    work.run("ingest a.tsv --langs en-de --corpus web")
    assert work.rows("pairs", "src", "publisher_score") == [(en, 0.5) for en, _ in PAIRS]
    assert "skipped" not in work.attempt("check").err


def test_a_test_set_that_was_stored_as_json_is_corrected(work):
    for at, code in enumerate(("en", "de")):
        work.write(f"{code}.jsonl", "".join(json.dumps({"text": pair[at]}) + "\n" for pair in PAIRS))
    command = "ingest --role test --src en.jsonl --tgt de.jsonl --langs en-de --corpus flores"
    with earlier_readers(format="text"):
        work.run(command)
    assert all(text.startswith("{") for text in work.rows("testsets", "src"))
    work.run(command)
    assert work.rows("testsets", "src") == [en for en, _ in PAIRS]
