"""What a column holds outweighs its name, and every row of a table is turned and sorted by what it says."""

import csv
import io
import json

import pytest

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from tests.reading import read
from tests.samples import PAIRS, unlike_pairs

MANY = [(f"{en} ({number})", f"{de} ({number})") for number in range(4) for en, de in PAIRS]


def json_lines(work, rows):
    return work.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def from_a_spreadsheet(rows, ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("count", [1, 3, 12])
@pytest.mark.parametrize("field", ["source", "src"])
@pytest.mark.parametrize(
    "origins",
    [
        ["newstest"],
        ["Daily News", "Parliament", "Wiki"],
        [f"https://a.example/{n}" for n in range(12)],
        [f"a.example/{n}" for n in range(12)],
        [f"news_{n}" for n in range(12)],
        ["en"],
        ["eng_Latn"],
        range(12),
    ],
    ids=lambda origins: str(origins[0]),
)
def test_a_field_named_source_that_says_where_a_pair_is_from(work, origins, field, count):
    pairs = MANY[:count]
    rows = [{field: origins[n % len(origins)], "translation": de, "text": en} for n, (en, de) in enumerate(pairs)]
    assert read(json_lines(work, rows)).texts == pairs


def test_a_glossarys_examples_are_not_its_source(work):
    terms = [("car", "das Kraftfahrzeug"), ("bridge", "die Brücke"), ("library", "die Bücherei")]
    rows = [("source", "target", "sentence"), *((*term, en) for term, (en, _) in zip(terms, PAIRS, strict=True))]
    assert read(work.write("a.tsv", rows)).texts == terms


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("{n}", "whole numbers"),
        ("0.{n}", "numbers"),
        ("2020-01-{n}", "dates"),
        ("https://a.example/{n}", "URLs"),
        ("team{n}@a.example", "URLs"),
        ("en", "language codes"),
        ("newstest", "one value throughout"),
        ('{{"text": "Line {n}"}}', "JSON"),
        ('<seg id="{n}">Line</seg>', "markup"),
    ],
)
@pytest.mark.parametrize("header", [[], [("en", "de")], [("source", "target")]], ids=["none", "languages", "roles"])
def test_what_is_never_a_text(work, header, cell, kind):
    rows = [(cell.format(n=n), de) for n, (_, de) in enumerate(MANY)]
    with pytest.raises(UserError, match=f"holds {kind}, not sentences"):
        read(work.write("a.tsv", header + rows))


@pytest.mark.parametrize("pattern", ["Hello", "<p>{}</p>"])
def test_a_side_that_repeats_itself_or_has_tags_can_be_vouched_for(work, pattern):
    rows = [(pattern.format(en), f"<p>{de}</p>") for en, de in MANY]
    assert read(work.write("a.tsv", rows), src_col=1, tgt_col=2).texts == rows


def test_two_columns_of_flags_are_not_the_languages_of_the_rows(work):
    assert read(work.write("a.tsv", [(*pair, "yes", "no") for pair in MANY])).texts == MANY


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
@pytest.mark.parametrize("row_name", ["{}", "s{}"])
def test_a_header_one_cell_short_as_r_writes_it(work, name, row_name):
    rows = [("de", "en"), *((row_name.format(n), de, en) for n, (en, de) in enumerate(PAIRS[::2], 1))]
    found = read(work.write(name, rows))
    assert (found.texts, found.faults) == (PAIRS[::2], [(1, "header")])
    assert read(work.write(name, rows), src_col="en", tgt_col="de").texts == PAIRS[::2]


def test_a_header_that_lacks_only_its_last_name_stays_to_the_left(work):
    for header, start in [(("de", "en"), ()), (("id", "de", "en"), (7,))]:
        assert read(work.write("a.tsv", [header, *((*start, de, en, 0.5) for en, de in PAIRS)])).texts == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        ("Ausgangstext", "Zieltext"),
        ("sentence1", "sentence2"),
        ("Texte source", "Texte cible"),
        ("原文", "译文"),
        ("V1", "V2"),
        ("text_a", "text_b"),
        ("left_side", "right_side"),
        ("text", "translation"),
        ("Satz", "Gegenstück", "Wert"),
    ],
    ids=str,
)
def test_headers_that_name_no_language(work, header):
    found = read(work.write("a.tsv", [header, *((*pair, 0.5)[: len(header)] for pair in PAIRS)]))
    assert (found.texts, found.faults) == (PAIRS, [(1, "header")])


@pytest.mark.parametrize(
    "first", [("Introduction", "Einleitung"), ("Chapter 1", "Kapitel 1"), ("Source", "Quelle"), ("MP3", "MP3")], ids=str
)
def test_a_short_first_pair_is_no_header(work, first):
    assert read(work.write("a.tsv", [first, *PAIRS])).texts == [first, *PAIRS]


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_a_header_that_comes_again(work, name):
    rows = [("en", "de", "score"), (*PAIRS[0], 1), ("en", "de", "score"), ("\ufeffen", "de", "score"), (*PAIRS[2], 1)]
    found = read(work.write(name, rows))
    assert (found.texts, found.faults) == (PAIRS[::2], [(1, "header"), (3, "header"), (4, "header")])


QUOTED = [PAIRS[0], ('She said, "No."', "Sie sagte nein."), ("First\nsecond", "Erstens zweitens")]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (QUOTED, {}),
        (QUOTED[::2], {}),
        ([PAIRS[0], ("Name\tAge", "Name und Alter"), PAIRS[2]], {}),
        ([("en", "de"), ("No", "Nein"), ("Yes\nplease", "Ja\nbitte")], {"ending": "\r\n"}),
        (PAIRS[::2], {"quoting": csv.QUOTE_ALL}),
    ],
    ids=range(5),
)
def test_a_spreadsheets_quotes_are_never_kept_unasked(work, rows, options):
    file = work.write("a.tsv", from_a_spreadsheet(rows, **options).rstrip())
    with pytest.raises(UserError, match="--format csv"):
        read(file)
    pairs = [tuple(" ".join(text.split()) for text in row) for row in rows if row != ("en", "de")]
    assert read(file, format="csv", header=len(pairs) < len(rows)).texts == pairs


@pytest.mark.parametrize("mark", ",;")
def test_three_lines_from_excel_which_quotes_only_the_cells_with_a_separator(work, mark):
    file = work.write("a.txt", f'en\tde\r\n"Yes{mark} please"\tJa bitte\r\nNo\tNein\r\n')
    with pytest.raises(UserError, match="--format csv"):
        read(file)
    assert read(file, format="csv").texts == [(f"Yes{mark} please", "Ja bitte"), ("No", "Nein")]


@pytest.mark.parametrize("late", QUOTED[1:], ids=["doubled", "wrapped"])
def test_quotes_that_start_after_the_first_mebibyte(work, late):
    file = work.write("a.tsv", from_a_spreadsheet([*unlike_pairs(100, words=20) * 40, late]))
    assert file.stat().st_size > lines.BLOCK_BYTES
    with pytest.raises(UserError, match="--format csv"):
        read(file)


def test_a_quoted_cell_that_spans_two_blocks(work, monkeypatch):
    file = work.write("a.tsv", from_a_spreadsheet([PAIRS[0], PAIRS[2], ("One\ntwo\nthree", "Eins"), PAIRS[0]]))
    monkeypatch.setattr(lines, "BLOCK_BYTES", 4)
    monkeypatch.setattr("bitextlake.formats.tsv.starts_quoted", lambda rows: False)
    with pytest.raises(UserError, match="--format csv"):
        read(file)


@pytest.mark.parametrize(
    "rows",
    [
        [('"Come in."', '"Herein."'), *PAIRS],
        [('"Come in."', "„Herein.“"), PAIRS[0]],
        [('"He said ""no""."', "Er verneinte."), ('A "word"', 'Ein "Wort"')],
        [('"It opens here', "Es beginnt"), ('and closes here."', "und endet.")],
    ],
    ids=range(4),
)
def test_natural_quotes_stay(work, rows):
    assert read(work.write("a.tsv", rows)).texts == rows


MIXED = [
    ("en", "de", *PAIRS[0]),
    ("deu_Latn", "eng_Latn", *PAIRS[1][::-1]),
    ("en", "fr", "Good morning", "Bonjour"),
    ("German", "English", *PAIRS[2][::-1]),
]


@pytest.mark.parametrize("langs", ["en-de", "de-en"])
@pytest.mark.parametrize(
    "names",
    [
        ("src_lang", "tgt_lang", "src", "tgt"),
        ("Source language", "Target language", "text", "translation"),
        ("lang1", "lang2", "sentence1", "sentence2"),
    ],
    ids=str,
)
def test_each_row_is_turned_by_its_own_languages(work, names, langs):
    objects = json_lines(work, [dict(zip(names[::-1], row[::-1], strict=True)) for row in MIXED])
    for file, foreign in [(work.write("a.tsv", [names, *MIXED]), 4), (objects, 3)]:
        found = read(file, langs=langs)
        assert (found.texts, found.faults[-1]) == (PAIRS, (foreign, "language"))


def test_a_table_that_is_mostly_in_other_languages(work):
    rows = [*(("en", "fr", en, "Bonjour à tous") for en, _ in MANY * 10), MIXED[0], ("de", "en", *PAIRS[1][::-1])]
    assert read(work.write("a.tsv", rows)).texts == PAIRS[:2]
    with pytest.raises(UserError, match="Is --langs right"):
        read(work.folder / "a.tsv", langs="en-is")


def test_the_original_language_does_not_turn_columns_named_for_languages(work):
    rows = [("en", "de", "src_lang", "tgt_lang"), *((*pair, "de", "en") for pair in PAIRS)]
    assert read(work.write("a.tsv", rows)).texts == PAIRS


def test_paracrawl_with_urls_that_lack_their_scheme(work):
    starts = ["", "http://", "https://www."] * 4
    rows = [(f"{s}a.example/en?p=1", f"{s}b.example", *pair, 1.7, 0.8) for s, pair in zip(starts, MANY, strict=True)]
    found = read(work.write("a.tsv", rows))
    assert (found.texts, {pair["publisher_score"] for pair in found.pairs}) == (MANY, {0.8})


@pytest.mark.parametrize("langs", ["en-de", "de-en"])
def test_tatoebas_export_for_anki(work, langs):
    pairs = [("Go.", "Geh."), ("Hi.", "Hallo!"), ("Hi.", "Grüß dich!")]
    rows = [
        (*pair, f"CC-BY 2.0 (France) Attribution: tatoeba.org #{n} (a) & #9{n} (b)") for n, pair in enumerate(pairs)
    ]
    assert read(work.write("deu.txt", rows), langs=langs).texts == pairs


@pytest.mark.parametrize("note", ["All rights are with the publisher", "Taken from the phrase book, page {}"])
def test_ankis_own_export_with_a_note(work, note):
    rows = [("#separator:tab",), ("#html:false",), *((*pair, note.format(n)) for n, pair in enumerate(PAIRS))]
    found = read(work.write("deck.txt", rows))
    assert (found.texts, found.faults) == (PAIRS, [(1, "header"), (2, "header")])


def test_scores_in_full_width_digits(work):
    rows = [(*pair, score) for pair, score in zip(PAIRS, ["０．５", "－１", "\u22120,25"], strict=True)]
    assert [pair["publisher_score"] for pair in read(work.write("a.tsv", rows)).pairs] == [0.5, -1, -0.25]


def test_titles_under_source_are_not_the_text(work):
    pairs = [("Yes, " * size + "we do.", "Ja, " * size + "das tun wir.") for size in (3, 9, 1, 7, 2, 5)]
    rows = [
        (f"{word}: a history of the harbour and its ships", *pair) for word, pair in zip("ABCDEF", pairs, strict=True)
    ]
    assert read(work.write("a.tsv", [("source", "sentence", "target"), *rows])).texts == pairs
    prompts = [(f"Translate: {en} Answer: {de}", en, de) for en, de in pairs]
    assert read(work.write("b.tsv", [("text", "source", "target"), *prompts])).texts == pairs


def test_one_column_may_give_both_of_a_rows_languages(work):
    rows = [("en-de_DE", *PAIRS[0]), ("de-en", *PAIRS[1][::-1]), ("en-fr", "It rains.", "Il pleut.")]
    found = read(work.write("a.tsv", [("lp", "source", "target"), *rows]))
    assert (found.texts, found.faults) == (list(PAIRS[:2]), [(1, "header"), (4, "language")])
    in_no_order = [("lang_pair", "source", "target"), *(("de-en", *pair) for pair in PAIRS)]
    assert read(work.write("b.tsv", in_no_order)).texts == list(PAIRS)


@pytest.mark.parametrize("line", ["{}", "0.{}", "http://a.example/{}"])
def test_a_side_of_ids_scores_or_urls_is_refused(work, line):
    sides = {"src": work.write("a", "\n".join(map(line.format, range(6)))), "tgt": work.write("b", "Ein Satz.\n" * 6)}
    with pytest.raises(UserError, match="not sentences"):
        read(**sides)
    assert len(read(**sides, format="text").pairs) == 6


def test_language_columns_count_even_if_few_of_their_cells_are_languages(work):
    rows = [("en", "de", *PAIRS[0]), ("=1+1", "en", *PAIRS[1][::-1]), ("007", "en", *PAIRS[2][::-1])]
    found = read(work.write("a.tsv", [("src_lang", "tgt_lang", "source", "target"), *rows]))
    assert (found.texts, found.faults) == ([PAIRS[0]], [(1, "header"), (3, "language"), (4, "language")])


def test_language_codes_never_stand_in_for_a_missing_side(work):
    file = work.write("a.csv", "src_lang,tgt_lang,target\nen,de,Guten Tag.\nen,de,Wir warten.\nen,de,Bis bald.\n")
    with pytest.raises(UserError, match="holds language codes"):
        read(file)
