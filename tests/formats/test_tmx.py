import tracemalloc

import pytest

from bitextlake.errors import UserError
from bitextlake.formats import tmx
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
    monkeypatch.setattr(tmx, "BLOCK_BYTES", block_bytes)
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
        (document(), "no pair"),
        (document(unit("a").replace("de-DE", "fr")), "Is --langs right"),
        ("a\tb\n", "not TMX"),
    ],
    ids=range(6),
)
def test_refusals(work, content, message):
    with pytest.raises(UserError, match=message):
        read(work.write("a.tmx", content))


def test_memory_does_not_grow_with_the_file(work):
    file = work.write("a.tmx", document(unit("word " * 100) * 60_000))
    tracemalloc.start()
    with file.open("rb") as stream:
        count = sum(1 for _ in tmx._units(stream, "a.tmx"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60_000
    assert peak < file.stat().st_size / 5
