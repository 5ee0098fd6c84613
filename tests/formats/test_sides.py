"""FLORES+, WMT's formats and plain lines, as a corpus, a test set, hypotheses and a pool."""

import json
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.corpus.files.finding import named_file
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.curation.ingest.pool import pool_rows
from bitextlake.formats.segments import segment_id
from bitextlake.formats.sides import outputs_in
from bitextlake.translation.evaluation.systems import translations_in
from tests.published import DE, EN, IDS, OTHER_DE, flores, sgml, xml
from tests.reading import read

PAIRS = list(zip(EN, DE, strict=True))
WMT_IDS = [segment_id(*ids) for ids in IDS]


def hypotheses(file, ids=()):
    sides = outputs_in(named_file(str(file), None), Direction("en", "de"))
    return {name: translations_in(side, file.name, "news", len(DE), lambda: ids) for name, side in sides.items()}


def pool(file):
    return [row["text"] for row in pool_rows(named_file(str(file), None), 0, "de", PoolOptions())]


def ids_of(found):
    return [(dict(pair["meta"])["doc_id"], dict(pair["meta"])["seg_id"]) for pair in found.pairs]


def test_flores_plus_as_a_corpus(work):
    english = work.write("devtest/eng_Latn.jsonl", flores(EN, "eng"))
    german = work.write("devtest/deu_Latn.jsonl", flores(DE[::-1], "deu", ids=[3, 2, 1, 0]))
    work.write("devtest/fra_Latn.jsonl", flores(["Bonjour à tous."] * 4, "fra"))
    assert read(src=english, tgt=german).texts == read(english).texts == read(english.parent).texts == PAIRS
    assert read(src=english, tgt=work.write("plain.de", "\n".join(DE))).texts == PAIRS
    pq.write_table(pa.table({"id": range(4), "text": DE}), work.folder / "deu.parquet")
    assert read(src=english, tgt=work.folder / "deu.parquet").texts == PAIRS


def test_a_file_of_pairs_that_is_named_for_one_language_is_not_a_side(work):
    for code in ("en", "de"):
        work.write(f"set/{code}.jsonl", "".join(json.dumps({"text": en, "translation": de}) + "\n" for en, de in PAIRS))
    assert read(work.folder / "set").texts == PAIRS * 2


def test_sides_with_a_broken_or_missing_row(work):
    english = work.write("a.jsonl", flores(EN, "eng"))
    found = read(src=english, tgt=work.write("b.jsonl", flores(DE, "deu").replace('{"id": 1', "{id: 1")))
    assert (found.faults, found.rejects[0]["file"], len(found.pairs)) == ([(2, "syntax")], "b.jsonl", 3)
    with pytest.raises(UserError, match=r"c\.jsonl lacks the segment 1, which a\.jsonl has"):
        read(src=english, tgt=work.write("c.jsonl", flores(DE[1:], "deu", ids=[0, 2, 3])))
    with pytest.raises(UserError, match=r"a\.jsonl has 4 segments but d\.jsonl has 3"):
        read(src=english, tgt=work.write("d.jsonl", flores(DE[:3], "deu")))
    assert read(src=english, tgt=work.write("e.jsonl", flores(DE, "deu", ids=[11, 12, 13, 14]))).texts == PAIRS


def test_wmts_sgml_as_a_corpus(work):
    source = work.write("sgm/news-ende-src.en.sgm", sgml("src", EN))
    reference = work.write("sgm/news-ende-ref.de.sgm", sgml("ref", DE, OTHER_DE, documents=("farm.7", "city.1")))
    for found in (read(src=source, tgt=reference), read(source.parent)):
        assert (found.texts, ids_of(found)) == (PAIRS, IDS)
        assert [dict(pair["meta"])["reference 2"] for pair in found.pairs] == OTHER_DE
    with pytest.raises(UserError, match=r"one side only.*--src and --tgt"):
        read(work.write("alone.sgm", sgml("src", EN)))


@pytest.mark.parametrize("langs", ["en-de", "de-en"])
def test_wmts_xml_as_a_corpus(work, langs):
    found = read(work.write("news.xml", xml([DE, OTHER_DE], {"one": OTHER_DE})), langs=langs)
    assert (found.texts, ids_of(found), found.faults) == (PAIRS, IDS, [(1, "language")])
    with pytest.raises(UserError, match="has no reference in fr"):
        read(work.folder / "news.xml", langs="en-fr")


def test_iwslts_form_with_notes_between_the_segments(work):
    def talk(kind, text):
        notes = "<url>http://a.example</url>\n<description>Q&A</description>\n<talkid>5</talkid>"
        document = f'<DOC docid=5>\n{notes}\n<seg id="1"> {text} &quot;x&quot; </seg>\n</DOC>'
        return work.write(f"{kind}.xml", f'<?xml version="1.0"?>\n<mteval><{kind}>{document}</{kind}></mteval>')

    assert read(src=talk("srcset", "Yes"), tgt=talk("refset", "Ja")).texts == [('Yes "x"', 'Ja "x"')]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("deu_Latn.jsonl", flores(DE, "deu")),
        ("no-ending", flores(DE, "deu")),
        ("out.sgm", sgml("tst", DE)),
        ("out.txt", sgml("tst", DE)),
        ("out.de", "".join(f'<seg id="{at}">{text}</seg>\n' for at, text in enumerate(DE))),
        ("out.jsonl", "".join(json.dumps({"source": "news", "body": text}) + "\n" for text in DE)),
        ("out.jsonl", "".join(json.dumps({"translation": {"en": en, "de": de}}) + "\n" for en, de in PAIRS)),
        ("out.tsv", [("English", "German"), *PAIRS]),
        ("out.tsv", [("text",), *((at, text) for at, text in enumerate(DE, 1))]),
        ("out.json", "\n".join(DE)),
        ("out.txt", "id;text\n" + "".join(f"{at};{text}\n" for at, text in enumerate(DE))),
    ],
    ids=range(11),
)
def test_one_side_as_hypotheses_and_as_a_pool(work, name, content):
    file = work.write(name, content)
    assert (hypotheses(file), pool(file)) == ({"": DE}, DE)


def test_plain_lines_that_start_like_a_header_or_end_in_blanks(work):
    texts = ["Text, Bild und Ton", *DE[1:]]
    file = work.write("a.de", "\n".join([*texts, "", " ", ""]))
    assert (hypotheses(file), pool(file)) == ({"": texts}, texts)
    with pytest.raises(UserError, match="goes on with blank lines"):
        read(src=work.write("a.en", "\n".join(EN)), tgt=file)


def test_hypotheses_are_matched_by_their_ids(work):
    turned = work.write("a.sgm", sgml("tst", DE, documents=("farm.7", "city.1")))
    assert hypotheses(turned, WMT_IDS) == {"": DE}
    with pytest.raises(UserError, match=r"lacks the segment 1 of farm\.7"):
        hypotheses(work.write("b.sgm", sgml("tst", DE, documents=["city.1"])), WMT_IDS)
    several = work.write("c.xml", xml([DE], {"one": DE, "two": OTHER_DE}))
    assert hypotheses(several, WMT_IDS) == hypotheses(several) == {"one": DE, "two": OTHER_DE}
    with pytest.raises(UserError, match="has no output in de"):
        hypotheses(work.write("d.xml", xml()))


def test_the_reference_beside_an_output_is_not_taken_for_it(work):
    def saved(name):
        rows = ({"source": en, "target": de, name: other} for (en, de), other in zip(PAIRS, OTHER_DE, strict=True))
        return work.write(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    assert hypotheses(saved("prediction")) == {"": OTHER_DE}
    with pytest.raises(UserError, match="both 'target' and 'ours'"):
        hypotheses(saved("ours"))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(DE, indent=1),
        json.dumps(DE),
        json.dumps([{"text": text} for text in DE], indent=1),
        "".join(f"{[{'translation_text': text}]}\n" for text in DE),
        "".join(f"<p>{text}</p>\n" for text in DE),
        f"<!DOCTYPE html>\n<title>Hallo</title>\n{DE[0]}\n{DE[1]}\n",
        "<?xml version='1.0'?>\n" + "".join(f"<line>{text}</line>\n" for text in DE[1:]),
    ],
    ids=range(7),
)
def test_json_and_markup_are_sentences_in_no_role(work, content):
    file, source = work.write("a.de", content), work.write("a.en", "Line\n" * len(content.splitlines()))
    for role in (hypotheses, pool, lambda file: read(src=source, tgt=file)):
        with pytest.raises(UserError, match=r"holds (JSON|XML or HTML), not sentences"):
            role(file)
    assert read(src=source, tgt=file, format="text").lines == len(content.splitlines())


@pytest.mark.parametrize("pattern", ["<i>{}</i>", "<2de> {}", "[Musik] {} [Beifall]", "{{name}}: {} {{end}}", '"{}"'])
def test_sentences_may_have_tags_and_brackets(work, pattern):
    texts = [pattern.format(text) for text in DE]
    assert hypotheses(work.write("a.de", "\n".join(texts))) == {"": texts}


def test_published_sets_from_registration_to_score(work):
    work.write("flores/eng_Latn.jsonl", flores(EN, "eng"))
    work.write("flores/deu_Latn.jsonl", flores(DE, "deu"))
    work.write("flores/deu_Latn_stan1295.jsonl", flores(OTHER_DE, "deu"))
    assert "JSON Lines, with the text in 'text'" in work.attempt("testset add flores --pivot en").err
    said = work.attempt("testset add --langs en-de --testset xml", work.write("news.xml", xml([DE, OTHER_DE[:2]]))).err
    assert "as WMT's XML, with the source and the reference (A, B)" in said
    assert said.count("lack one of the two languages") == 1
    work.write("src.sgm", sgml("src", EN))
    work.write("ref.sgm", sgml("ref", DE, OTHER_DE))
    command = "ingest --role test --langs en-de --corpus sgml --src src.sgm --tgt ref.sgm"
    work.run(command)

    expected = {"flores": [DE], "flores.deu_Latn_stan1295": [OTHER_DE], "sgml": [DE, OTHER_DE]}
    for name, references in (expected | {"xml": [DE, OTHER_DE[:2] + DE[2:]]}).items():
        lines = [(source, list(texts)) for source, *texts in zip(EN, *references, strict=True)]
        assert work.rows("testsets", "src", "references", testset=name) == lines
    assert [work.rows("test_segments", "doc_id", "seg_id", testset=name) for name in ("xml", "sgml")] == [IDS, IDS]
    work.check_table("test_segments")
    versions = work.versions()
    work.run(command)
    assert work.versions() == versions

    work.write("out.sgm", sgml("tst", DE, documents=("farm.7", "city.1")))
    work.write("all.xml", xml([], {"nfd": [unicodedata.normalize("NFD", text) for text in DE], "none": ["Nie"] * 4}))
    result = work.attempt("evaluate --testset xml --metric bleu --hypotheses out.sgm all.xml")
    scores = {system: round(score) for system, score in work.rows("metrics", "system", "score")}
    assert (scores["out.sgm"], scores["all.xml#none"]) == (100, 0)
    assert "Reading out.sgm as the output (tst0) of WMT's SGML." in result.err
    [warning] = [line for line in result.out.split("\n") if "NFD" in line]
    assert "all.xml#nfd" in warning
