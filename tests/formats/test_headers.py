"""Which row is the header, and which columns are the texts."""

import time

import pytest

from bitextlake.base.errors import UserError
from tests.reading import read
from tests.samples import PAIRS

REVERSED = [(de, en) for en, de in PAIRS]


@pytest.mark.parametrize(
    "top",
    [
        [("#de", "en")],
        [("German:", "English:")],
        [("Source text (German)", "Target text (English)")],
        [("German source", "English target")],
        [("lang_de", "lang_en")],
        [("Translation", "English")],
        [("Exported", "today"), ("", ""), ("de", "en")],
        [("Author:", "Ann"), ("Date:", "today"), ("de", "en")],
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_headers_as_people_write_them(work, name, top):
    assert read(work.write(name, [*top, *REVERSED])).texts == PAIRS


def test_a_title_that_lists_the_languages_is_not_the_header(work):
    assert read(work.write("a.csv", "Languages:,English,German\nde,en,note\nJa,Yes,x\n")).texts == [("Yes", "Ja")]


def test_a_header_of_two_rows(work):
    rows = [("Texts", "Texts", "Numbers"), ("de", "en", "Score (LASER)"), ("Ja", "Yes", 0.5)]
    assert [(p["src"], p["publisher_score"]) for p in read(work.write("a.tsv", rows)).pairs] == [("Yes", 0.5)]


def test_pairs_above_a_pair_of_language_names_are_not_titles(work):
    file = work.write("a.csv", "left,right\nYes,Ja\nEnglish,Deutsch\nNo,Nein\n")
    assert read(file, header=True).texts == [("Yes", "Ja"), ("English", "Deutsch"), ("No", "Nein")]
    assert len(read(work.write("a.tsv", [("English", "Deutsch", 0.9), ("Yes", "Ja", 0.8)])).pairs) == 2


def test_columns_of_language_codes_are_not_the_texts(work):
    assert read(work.write("test.txt", [("deu", "eng", *pair) for pair in REVERSED])).texts == PAIRS


def test_one_named_language_settles_the_order(work):
    assert read(work.write("a.tsv", [("Übersetzt", "English"), *REVERSED]), header=True).texts == PAIRS


def test_the_name_and_the_content_together_settle_the_order(work):
    assert read(work.write("news.de-en.tsv", REVERSED)).texts == PAIRS
    assert read(work.write("other.de-en.tsv", PAIRS)).texts == PAIRS
    assert read(work.write("WikiMatrix.ceb-en.tsv", [(1.1, "Oo", "Yes")]), langs="en-ceb").texts == [("Yes", "Oo")]


@pytest.mark.parametrize(
    "rows",
    [
        [("house", "Haus", "This one was checked by the team"), ("door", "große Tür", "This one is not very good")],
        [("house", "das Haus", "bitte prüfen"), ("door", "große Tür", "gut so")],
        [("eng", "fra"), *PAIRS],
        [("de", "score"), ("Guten Morgen", 0.5)],
    ],
    ids=range(4),
)
def test_other_columns_are_not_taken_for_a_side(work, rows):
    with pytest.raises(UserError, match="--src-col and --tgt-col"):
        read(work.write("a.tsv", rows))


def test_a_score_is_found_despite_gaps_and_a_closing_tab(work):
    rows = [(*pair, score, "") for pair, score in zip(PAIRS, (0.5, "#N/A", 0.7), strict=True)]
    assert [pair["publisher_score"] for pair in read(work.write("a.tsv", rows)).pairs] == [0.5, None, 0.7]


def test_long_cells_are_told_apart_quickly(work):
    start = time.process_time()
    read(work.write("a.tsv", [("1" * 50_000 + " x", "http://a" + " a://b://c" * 40 + " x")]))
    assert time.process_time() - start < 10
