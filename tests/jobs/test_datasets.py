"""A dataset's validation and test files become test sets."""

import json
import shutil

from bitextlake.curation.ingest import whole
from tests.formats import test_po, test_tmx, test_xliff
from tests.samples import PAIRS, unlike_pairs

INGEST = "ingest --langs en-de --corpus hub"


def json_lines(work, name, pairs):
    work.write(name, "".join(json.dumps({"translation": {"en": en, "de": de}}) + "\n\n" for en, de in pairs))


def test_no_line_of_a_held_out_split_is_exported(work):
    json_lines(work, "hub/train.jsonl", PAIRS)
    json_lines(work, "hub/validation.jsonl", PAIRS[1:2])
    json_lines(work, "hub/test.jsonl", PAIRS[2:])
    work.write("hub/notes.txt", "Collected in spring.\n")
    result = work.attempt("curate hub --langs en-de --out clean.tsv")
    assert "Holding out test.jsonl as the test set hub-test" in result.err
    assert "Leaving out notes.txt" in result.err
    assert (work.folder / "clean.tsv").read_text() == "\t".join(PAIRS[0]) + "\n"
    assert work.rows("testsets", "testset", "src") == [("hub-test", PAIRS[2][0]), ("hub-validation", PAIRS[1][0])]


def test_splits_through_their_life(work):
    def test_lines():
        return sorted(work.rows("testsets", "testset", "line", "src"))

    pairs = unlike_pairs(5)
    work.write("hub/test-00000-of-00002.tsv", pairs[:2])
    assert "all validation or test data" in work.refusal(INGEST, "hub")
    work.run(INGEST, "hub", "--sync", "--limit", 1)
    work.write("hub/test-00001-of-00002.tsv", pairs[2:3])
    work.write("hub/train.tsv", pairs[3:4])
    assert "hub-test (en-de): a test set of 3 lines" in work.run(INGEST, "hub", "--sync")
    expected = [("hub-test", line, src) for line, (src, _) in enumerate(pairs[:3], 1)]
    assert (test_lines(), work.rows("pairs", "src")) == (expected, [pairs[3][0]])

    versions = work.versions()
    shutil.move(work.folder / "hub", work.folder / "moved")
    assert "Holding out" in work.attempt(INGEST, "moved").err
    assert work.versions() == versions

    work.write("more/test.tsv", pairs[4:])
    work.run(INGEST, "more", "--append")
    assert test_lines() == [*expected, ("hub-test-2", 1, pairs[4][0])]


def test_a_landing_folder_keeps_its_earlier_test_lines_out(work):
    work.write("hub/train.tsv", PAIRS)
    for pairs in (PAIRS[1:2], PAIRS[2:], PAIRS[2:]):
        work.write("hub/test.tsv", pairs)
        work.run(INGEST, "hub", "--sync")
    assert sorted(work.rows("testsets", "testset", "src")) == [("hub-test", PAIRS[1][0]), ("hub-test-2", PAIRS[2][0])]
    work.run("export --langs en-de --out clean.tsv")
    assert (work.folder / "clean.tsv").read_text() == "\t".join(PAIRS[0]) + "\n"


def test_a_corrected_split_replaces_its_test_set(work):
    work.write("hub/train.tsv", PAIRS)
    for pairs in (PAIRS[1:2], PAIRS[2:]):
        work.write("hub/test.tsv", pairs)
        work.run(INGEST, "hub")
    assert work.rows("testsets", "testset", "src") == [("hub-test", PAIRS[2][0])]


def test_a_corpus_for_each_training_file(work):
    work.write("hub/data/train.tsv", PAIRS)
    work.write("hub/data/test.en", "Yes\n\nNo\n")
    work.write("hub/data/test.de", "Ja\n\nNein\n")
    said = work.run("ingest hub --langs en-de --corpus-per-file").splitlines()
    assert [line.partition(" lines")[0] for line in said] == ["train (en-de): 3", "hub-test (en-de): a test set of 3"]


def test_a_split_past_the_limit_stops_everything(work, monkeypatch):
    monkeypatch.setattr(whole, "MAX_LINES", 4)
    for name in ("train", "test-00000-of-00002", "test-00001-of-00002"):
        work.write(f"hub/{name}.tsv", PAIRS)
    message = work.refusal(INGEST, "hub")
    assert "past the limit for a test set" in message
    assert "--no-splits" in message
    assert work.versions() == {}


def test_localisation_files_as_test_sets(work):
    pairs = [("Yes", "Ja"), ("Later", "")]
    work.write("ui/a.po", test_po.catalogue(test_po.entries(pairs)))
    work.write("ui/test.xlf", test_xliff.document(test_xliff.file(*(test_xliff.unit(*pair) for pair in pairs))))
    result = work.attempt("ingest ui --langs en-de --role test --corpus-per-file")
    assert "a.po: 1 untranslated, fuzzy or obsolete" in result.err
    assert work.rows("testsets", "testset", "src", "references") == [("a", "Yes", ["Ja"]), ("test", "Yes", ["Ja"])]


def test_curate_passes_the_variant_on(work):
    work.write("tm.tmx", test_tmx.document(test_tmx.tagged("pt-PT", "pt-BR")))
    work.run("curate tm.tmx --langs en-pt-BR")
    assert work.rows("pairs", "lang_pair", "tgt") == [("en-pt", "in pt-BR")]
    work.run("ingest tm.tmx --langs en-pt-PT --corpus tm")
    assert work.rows("pairs", "tgt") == ["in pt-PT"]
