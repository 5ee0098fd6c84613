import tracemalloc

import pytest

from bitextlake.base.errors import UserError
from bitextlake.formats import tmx, xml_units
from tests.reading import read


def unit(en, de="Drücken Sie jetzt OK"):
    return f'<tu>\n<tuv xml:lang="de-DE"><seg>{de}</seg></tuv><tuv lang="EN-gb"><seg>{en}</seg></tuv></tu >\n'


def document(*units, encoding="UTF-8", doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'):
    body = "".join(units)
    return f'<?xml version="1.0" encoding="{encoding}"?>{doctype}<tmx version="1.4"><header/><body>{body}</body></tmx>'


OK = ("Press OK now", "Drücken Sie jetzt OK")
MARKED = [
    unit("Press <hi>OK</hi> now"),
    unit('Press <bpt i="1">&lt;b&gt;</bpt>OK<ept i="1">&lt;/b&gt;</ept> <ph>{1<sub>alt</sub>}</ph>now'),
    f"<!-- {unit('In a comment')} -->",
    unit("<![CDATA[Press </tu> & <tu>]]>"),
]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
@pytest.mark.parametrize("block_bytes", [7, 2**20])
def test_languages_codes_and_encodings(work, monkeypatch, encoding, block_bytes):
    monkeypatch.setattr(xml_units, "BLOCK_BYTES", block_bytes)
    found = read(work.write("a.tmx", document(*MARKED, encoding=encoding).encode(encoding)))
    assert (found.texts, found.faults) == ([OK, OK, ("Press </tu> & <tu>", OK[1])], [])


def test_a_broken_unit_costs_only_itself(work):
    units = [unit(OK[0]), unit("R&D"), unit("x").replace("de-DE", "fr"), unit("x").replace("</tu >", ""), "<tu/>"]
    found = read(work.write("memory.xml", document(*units, unit("<hi>" * 50 + "x" + "</hi>" * 50), unit(OK[0]))))
    assert found.texts == [OK, OK]
    assert found.faults == [(2, "syntax"), (3, "language"), (4, "syntax"), (5, "language"), (6, "syntax")]
    assert b"R&D" in found.rejects[0]["raw"]


def test_entities_are_never_expanded(work):
    secret = work.write("secret.txt", "secret")
    doctype = f'<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY file SYSTEM "{secret.as_uri()}">]>'
    found = read(work.write("a.tmx", document(unit("&a;"), unit("&file;"), unit(OK[0]), doctype=doctype)))
    assert (found.texts, found.faults) == ([OK], [(1, "syntax"), (2, "syntax")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document(unit("a"), unit("b"))[:-13], "truncated"),
        (document(unit("a"), "<!-- "), "never closed"),
        (document(unit("x" * 18 * 2**20)), "past the limit"),
        (document(unit("a"), "<!-- ", unit("b --> c")), "runs into a later one"),
        (document(unit("a"), "<![CDATA[", unit("b"), "]]>"), "runs into a later one"),
        (document(), "no pair"),
        (document(unit("a").replace("de-DE", "fr")), "Is --langs right"),
        ("a\tb\n", "not TMX"),
    ],
    ids=range(8),
)
def test_refusals(work, content, message):
    with pytest.raises(UserError, match=message):
        read(work.write("a.tmx", content))


@pytest.mark.parametrize(("opener", "closer"), [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?php ", "?>"), ("<!--", "")])
@pytest.mark.parametrize("block_bytes", [7, 2**20])
def test_a_comment_that_opens_in_a_segment_hides_no_unit(work, monkeypatch, opener, closer, block_bytes):
    monkeypatch.setattr(xml_units, "BLOCK_BYTES", block_bytes)
    units = [unit(OK[0]), unit(f"a {opener} b"), *[unit(OK[0])] * 110, unit(f"c {closer} d"), *[unit(OK[0])] * 9]
    found = read(work.write("a.tmx", document(*units)))
    assert (found.lines, found.texts.count(OK), found.faults[0]) == (122, 120, (2, "syntax"))


@pytest.mark.parametrize(
    "broken",
    [
        unit("x").replace("<tu>", ""),
        unit("x").replace("<tu>", "").replace("</tu >", ""),
        unit("x").replace("<tu>", "<tx>"),
        unit("x").replace("</tu >", "") + unit("y").replace("<tu>", ""),
        unit("x", 'a <!-- b</seg></tuv><tuv lang="fr"><seg>c --> d'),
    ],
    ids=["no start", "no tags", "wrong start", "two in one", "comment across languages"],
)
def test_a_unit_that_lost_its_tags_is_a_reject(work, broken):
    found = read(work.write("a.tmx", document(unit(OK[0]), broken, unit(OK[0]))))
    assert (found.texts, found.faults) == ([OK, OK], [(2, "syntax")])


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("line<ph/>second", "line second"),
        ("End.<ph>&lt;br/&gt;</ph><ph/>Next", "End. Next"),
        ("one<ept>&lt;/li&gt;</ept><bpt>&lt;li&gt;</bpt>two", "one two"),
        (r"one<ut>\line</ut>two", "one two"),
        ("<bpt>&lt;b&gt;</bpt>F<ept>&lt;/b&gt;</ept>ile", "File"),
        ("<ph>&lt;u&gt;</ph>F<ph>&lt;/u&gt;</ph>ile", "File"),
        (r"hy<ph>\-</ph>phen", "hyphen"),
        ("A note<ph>1</ph>, (<ph/>aside)", "A note, (aside)"),
        ("第一<ph/>第二", "第一第二"),
        ("a <!-- remark --> b", "a b"),
    ],
)
def test_inline_codes(work, segment, text):
    assert read(work.write("a.tmx", document(unit(segment)))).texts == [(text, OK[1])]


def tagged(*codes):
    return "<tu>" + "".join(f'<tuv xml:lang="{code}"><seg>in {code}</seg></tuv>' for code in ("en", *codes)) + "</tu>"


@pytest.mark.parametrize(
    ("codes", "langs", "chosen"),
    [
        (["zh-CN", "zh-TW"], "en-zh-TW", "zh-TW"),
        (["zh-CN", "zh-TW"], "zh_CN-en", "zh-CN"),
        (["zh-CN", "zh-TW"], "eng_Latn-zho_Hant", "zh-TW"),
        (["zh", "zh-Hant"], "en-zh-TW", "zh-Hant"),
        (["zh-TW", "zh"], "en-zh-Hans", "zh"),
        (["de-DE", "de"], "en-de", "de"),
        (["zh"], "en-zh-TW", "zh"),
        (["pt-PT", "PT_br"], "en-pt-BR", "PT_br"),
        (["pt-BR", "pt"], "en-pt-PT", "pt"),
        (["pt-BR"], "en-pt", "pt-BR"),
        (["sr-Cyrl-RS", "sr-Latn-RS"], "en-sr-Latn", "sr-Latn-RS"),
    ],
)
def test_the_variant_that_is_asked_for(work, codes, langs, chosen):
    found = read(work.write("a.tmx", document(tagged(*codes))), langs=langs)
    assert found.texts == [("in en", f"in {chosen}")]
    assert [text for _, text in found.pairs[0]["meta"] or []] == [f"in {code}" for code in codes if code != chosen]


def test_several_variants_are_a_question(work):
    with pytest.raises(UserError, match=r"several variants of zh: zh-CN, zh-TW.*--langs en-zh-CN or en-zh-TW"):
        read(work.write("a.tmx", document(tagged("zh-CN", "zh-TW"))), langs="en-zh")
    with pytest.raises(UserError, match="holds en, pt-PT, but no pairs of en and pt-BR"):
        read(work.write("b.tmx", document(tagged("pt-PT"))), langs="en-pt-BR")
    late = work.write("c.tmx", document(tagged("pt-PT"), f"<!--{' ' * 2**20}-->", tagged("pt-BR")))
    with pytest.raises(UserError, match="several variants of pt"):
        read(late, langs="en-pt")
    assert read(late, langs="en-pt-BR").faults == [(1, "language")]
    assert len(read(late, langs="en-pt", mix_variants=True).pairs) == 2


def test_memory_does_not_grow_with_the_file(work):
    file = work.write("a.tmx", document(unit("word " * 100) * 60_000))
    tracemalloc.start()
    with file.open("rb") as stream:
        count = sum(1 for _ in xml_units.UnitCutter(stream, "a.tmx", tmx.GRAMMAR))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60_000
    assert peak < file.stat().st_size / 5
