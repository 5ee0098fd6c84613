"""A small file for each published layout, and the real ones where the public data is at hand."""

import bz2
import gzip
import json
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bitextlake.base.errors import UserError
from bitextlake.corpus.files.left_out import summary
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from tests.reading import read
from tests.samples import PAIRS

SCORES = [0.9, 0.8, 0.7]
ROWS = [(en, de, score) for (en, de), score in zip(PAIRS, SCORES, strict=True)]
URLS = ("https://a.example/en", "https://a.example/de")
MACOCU = ["src_url", "trg_url", "src_text", "trg_text", "bleualign_score", *(f"x{n}" for n in range(16))]
MACOCU += ["bicleaner_ai_score", *(f"y{n}" for n in range(6))]

LAYOUTS = {
    "WikiMatrix.de-en.tsv": [(score, de, en) for en, de, score in ROWS],
    "de_DE-en_XX.tsv": [(de, en, score) for en, de, score in ROWS],
    "en-de.classified": [(*URLS, en, de, 0.31, "9f3a", "77b0", 12.5, score) for en, de, score in ROWS],
    "aligned.tsv": [(*URLS[::-1], de, en, score) for en, de, score in ROWS],
    "MaCoCu-de-en.sent.txt": [
        MACOCU,
        *((*URLS[::-1], de, en, 0.1, *"x" * 16, score, *"y" * 6) for en, de, score in ROWS),
    ],
    "deu_Latn-eng_Latn": [(de, en, score, 1.0, 0.99, "crawl-a", URLS[1], "crawl-b", "_") for en, de, score in ROWS],
    "titled.tsv": [
        ("Our corpus",),
        (),
        ("id", "Deutsch", "English (UK)", "Score"),
        *((1, de, en, s) for en, de, s in ROWS),
    ],
    "named.tsv": [("score", "text_de", "text_en"), *((score, de, en) for en, de, score in ROWS)],
}


def scored(found):
    return [(pair["src"], pair["tgt"], pair["publisher_score"]) for pair in found.pairs]


@pytest.mark.parametrize("langs", ["en-de", "de-en"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_published_layouts_in_either_direction(work, name, langs):
    assert scored(read(work.write(name, LAYOUTS[name]), langs=langs)) == ROWS


@pytest.mark.parametrize("langs", ["en-de", "de-en"])
def test_paracrawl_has_english_first(work, langs):
    assert read(work.write("en-de.txt", PAIRS), langs=langs).texts == PAIRS


def test_ccmatrix_lines_are_matched_by_number(work):
    english = [(1, 0.9, PAIRS[0][0]), (2, 0.5, "No partner."), (10, 0.8, PAIRS[1][0]), (12, 0.7, PAIRS[2][0])]
    german = [(1, 0.9, PAIRS[0][1]), (10, 0.8, PAIRS[1][1]), (11, 0.5, "Allein."), (12, 0.7, PAIRS[2][1])]
    work.write("de-en/de.txt", german)
    found = read(work.write("de-en/en.txt", english).parent)
    assert (scored(found), found.faults) == (ROWS, [(2, "empty"), (4, "empty")])
    assert [dict(pair["meta"])["number"] for pair in found.pairs] == ["1", "10", "12"]
    with pytest.raises(UserError, match="Sort it"):
        read(work.write("de-en/en.txt", english[::-1]))


def opus_zip(work, name, corpus, rows=ROWS, langs=("en", "de")):
    with zipfile.ZipFile(work.write(name, b""), "w", zipfile.ZIP_DEFLATED) as archive:
        for ending, column in zip((*langs, "scores"), zip(*rows, strict=True), strict=True):
            with archive.open(f"{corpus}.{langs[1]}-{langs[0]}.{ending}", "w", force_zip64=True) as member:
                member.write("".join(f"{cell}\n" for cell in column).encode())
        for other in (
            "README",
            "LICENSE",
            f"{corpus}.de-en.xml",
            f"{corpus}.de-en.ids",
            f"__MACOSX/._{corpus}.de-en.en",
        ):
            archive.writestr(other, "not\tdata\n")
    return work.folder / name


def test_opus_zip64_with_scores_packed_or_not(work):
    archive = opus_zip(work, "de-en.txt.zip", "Books")
    zipfile.ZipFile(archive).extractall(work.folder / "Books")
    for path in (archive, work.folder / "Books", work.folder / "Books/Books.de-en.de", work.folder / "Books/*"):
        assert scored(read(path)) == ROWS
    assert scored(read(*sorted((work.folder / "Books").glob("[BLR]*")))) == ROWS


def test_a_folder_of_downloads_as_corpora(work):
    opus_zip(work, "opus/a.zip", "Books")
    opus_zip(work, "opus/v1/de-en.txt.zip", "News")
    opus_zip(work, "opus/v2/de-en.txt.zip", "News")
    opus_zip(work, "opus/en-fr.txt.zip", "French", langs=("en", "fr"))
    work.write("opus/Wiki/en-de.tsv", PAIRS)
    found = find_inputs(InputOptions(files=str(work.folder / "opus"), langs="en-de"))
    assert sorted(found.by_corpus()) == ["Books", "Wiki", "v1-News", "v2-News"]
    assert "Leaving out French.fr-en.en, French.fr-en.fr" in summary(found.left_out)[-1]


def test_hugging_face_layouts(work):
    rows = [{"id": 7, "translation": {"de": de, "fr": "non", "en": en}, "laser_score": s} for en, de, s in ROWS]
    work.write("hub/a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    pq.write_table(pa.Table.from_pylist(rows), work.folder / "hub" / "b.parquet")
    work.write("hub/README.md", "# A data set\n")
    found = read(work.folder / "hub")
    assert scored(found) == ROWS * 2
    assert (
        dict(found.pairs[0]["meta"])
        == dict(found.pairs[3]["meta"])
        == {"id": "7", "translation.fr": "non", "laser_score": "0.9"}
    )
    assert read(work.folder / "**" / "*.parquet", limit=2).texts == PAIRS[:2]


def test_json_lines_rejects(work):
    good = json.dumps({"en": "Yes", "de": "Ja"})
    lines = [
        good,
        "{oops",
        '{"en": "Alone"}',
        '{"en": "\\ud800", "de": "x"}',
        "[" * 100_000,
        "",
        '{"en": null, "de": "x"}',
    ]
    found = read(work.write("a.jsonl", "\n".join(lines) + "\n"))
    assert found.faults == [(2, "syntax"), (3, "language"), (4, "encoding"), (5, "syntax"), (6, "blank"), (7, "empty")]


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_compression_is_told_by_content_and_truncation_fails(work, compress):
    packed = compress(work.write("plain.tsv", PAIRS).read_bytes())
    assert read(work.write("a.tsv", packed)).texts == PAIRS
    for cut in (len(packed) // 2, len(packed) - 2):
        with pytest.raises(UserError, match="truncated"):
            read(work.write("cut.tsv", packed[:cut]))


def test_other_truncated_files_fail(work):
    pq.write_table(pa.table(dict(zip(("en", "de"), zip(*PAIRS, strict=True), strict=True))), work.folder / "a.parquet")
    work.write("a.jsonl", '{"en": "Yes", "de": "Ja"}\n' * 3)
    work.write("a.csv", 'en,de\nYes,Ja\nNo,"Nein, danke, nein"\n')
    for file in (opus_zip(work, "a.zip", "Books"), *(work.folder / name for name in ("a.parquet", "a.jsonl", "a.csv"))):
        file.write_bytes(file.read_bytes()[:-12])
        with pytest.raises(UserError, match="truncated"):
            read(file)


def test_bombs_are_refused(work):
    work.write("bomb.tsv.bz2", bz2.compress(b"a\tb\n") + bz2.compress(b"x" * 2**24) * 1000)
    with zipfile.ZipFile(work.folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.tsv", bytes(300 * 2**20))
    for name in ("bomb.tsv.bz2", "bomb.zip"):
        with pytest.raises(UserError, match="expands to over 500 times"):
            read(work.folder / name)


def test_languages_choose_among_more_columns_of_text(work):
    french = "Nous allons à la bibliothèque demain après-midi avec les enfants."
    assert read(work.write("a.tsv", [(de, french, en) for en, de in PAIRS])).texts == PAIRS
    assert read(work.write("b.tsv", [(n, en, de, "news") for n, (en, de) in enumerate(PAIRS)])).texts == PAIRS


def test_a_pair_of_language_names_below_the_top_is_a_pair(work):
    rows = [PAIRS[0], ("English", "Deutsch"), PAIRS[1]]
    assert read(work.write("a.tsv", rows)).texts == rows
    assert read(work.write("b.tsv", rows[1:]), header=False).texts == rows[1:]


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("a.tsv", [(en, de, de) for en, de in PAIRS], "does not show which columns.*Give --src-col and --tgt-col"),
        ("a.tsv", [("English", "French"), *PAIRS], "does not name both en and de"),
        ("a.tsv", [("en", "de", "de-CH"), *((en, de, de) for en, de in PAIRS)], "more than once"),
        ("en_XX-fr_XX.tsv", ROWS, "says en-fr, not en-de"),
        (
            "a.tsv",
            [("a.example", URLS[0], "Home|Hello there", URLS[1], "Start|Hallo du")],
            "CCAligned's document files",
        ),
        ("a.json", '[\n{"en": "Yes", "de": "Ja"}\n]', "not JSON Lines"),
        ("a.csv", "left,right\nYes,Ja\n", "--header.*--no-header"),
    ],
)
def test_what_is_not_certain_is_asked(work, name, rows, message):
    with pytest.raises(UserError, match=message):
        read(work.write(name, rows))


def test_the_options_that_settle_it(work):
    file = work.write("a.csv", "left,right\nYes,Ja\n")
    assert read(file, header=True).texts == [("Yes", "Ja")]
    assert read(file, src_col="right", tgt_col="left").texts == [("Ja", "Yes")]
    assert read(file, header=False).texts == [("left", "right"), ("Yes", "Ja")]


@pytest.mark.parametrize(
    ("path", "langs", "count", "first"),
    [
        ("ccaligned/sentences/ak_GH-en_XX.tsv", "en_XX-ak_GH", 1, ("What he dislikes", "Salah (nyamefere)", 1.4549942)),
        ("ccaligned/sentences/en_XX-tz_MA.tsv", "tz_MA-en", 1, ("Tuesday 18 June", "ⴰⴽⵡⴰⵙ 14", 1.2042842)),
        ("ccaligned/sentences/en_XX-zz_TR.tsv", "en-zz_TR", 1, ("YADORU KYOTO", "Washi No", 1.1320143)),
        ("macocu/MaCoCu-is-en.head.tmx", "is-en", 4, ("Alda is not", "Alda er ekki", 0.962)),
        ("opus-paracrawl-moses/ParaCrawl.el-en.el", "en-el", None, None),
        ("paracrawl-txt/en-hu.bicleaner07.head.txt", "hu-en", None, (". “The inscription", ". “A felirat", None)),
        ("tmx-tico19/all.en-zh.tmx.zip", "en-zh", 3071, ("about how long", "这些症状", None)),
    ],
)
def test_real_files(data, path, langs, count, first):
    found = read(data / "raw-formats" / path, langs=langs)
    assert not found.rejects
    assert len(found.pairs) == (count or len((data / "raw-formats" / path).read_bytes().splitlines()))
    if first:
        src, tgt, score = scored(found)[0]
        assert (src[: len(first[0])], tgt[: len(first[1])], score) == first


def test_real_macocu_files_agree_with_a_whole_document_parser(data):
    from xml.etree import ElementTree

    for file in (data / "raw-formats" / "macocu").iterdir():
        found = read(file, langs=file.name[7:12])
        units = list(ElementTree.parse(file).iter("tu"))
        assert len(units) == len(found.pairs) > 0
        for unit, pair in zip(units, found.pairs, strict=True):
            assert {" ".join(seg.text.split()) for seg in unit.iter("seg")} == {pair["src"], pair["tgt"]}
            assert float(unit.find("prop[@type='score-bicleaner-ai']").text) == pair["publisher_score"]
            assert dict(pair["meta"])["en.source-document"].startswith("http")


def test_real_opus_zips(data):
    from bitextlake.text.normalise import safe

    for file in (data / "raw-formats" / "opus-moses-zip").iterdir():
        archive, other = zipfile.ZipFile(file), file.name[3:5]
        names = [
            next(n for n in archive.namelist() if n.endswith(f".{code}") and "MACOSX" not in n)
            for code in ("en", other)
        ]
        sides = [map(safe, archive.read(name).decode().split("\n")) for name in names]
        assert read(file, langs=f"{other}-en").texts == [pair for pair in zip(*sides, strict=True) if all(pair)]


def test_real_ccaligned_documents_are_named(data):
    for file in (data / "raw-formats" / "ccaligned" / "documents").iterdir():
        with pytest.raises(UserError, match="CCAligned's document files"):
            read(file, langs=file.stem)
