import pytest

from bitextlake.base.errors import UserError
from tests.reading import read


def unit(source, target, about="", state=""):
    return f'<trans-unit id="u"{about}><source>{source}</source><target{state}>{target}</target></trans-unit>\n'


def file(*units, languages='source-language="en-US" target-language="de-DE"', header=""):
    return f'<file original="ui" {languages}><header>{header}</header><body>{"".join(units)}</body></file>'


def document(*files):
    root = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    return f'<?xml version="1.0"?>\n{root}{"".join(files)}</xliff>'


def marked(*texts):
    return " ".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in enumerate(texts, 1))


@pytest.mark.parametrize("name", ["a.xlf", "a.xliff", "a.mqxliff", "a.xml"])
def test_every_unit_is_a_pair_or_a_reject(work, name):
    units = [
        "<group>" + unit('Open <g id="1">the</g><x id="2"/>file', "Datei öffnen", ' resname="open"') + "</group>",
        '<trans-unit id="2"><source>New</source><alt-trans><target>Alt</target></alt-trans></trans-unit>',
        unit("Close", "Close", state=' state="new"'),
        unit("Logo", "Logo", about=' translate="no"'),
        unit("Save all", "Speichern", state=' state="needs-review-translation" state-qualifier="fuzzy-match"'),
        unit("R&D", "F&E"),
        unit("Name", "Name", state=' state="translated"'),
    ]
    french = file(unit("Yes", "Oui"), languages='source-language="en" target-language="fr"')
    back = file(unit("Ja", "Yes"), languages='source-language="de" target-language="en"')
    found = read(work.write(name, document(french, file(*units), back)))
    assert found.texts == [("Open the file", "Datei öffnen"), ("Name", "Name"), ("Yes", "Ja")]
    assert [reason for _, reason in found.faults] == ["language", *["untranslated"] * 3, "fuzzy", "syntax"]
    assert dict(found.pairs[0]["meta"]) == {"id": "u", "resname": "open", "original": "ui"}


def test_trados_segments_with_tracked_changes(work):
    sources = marked("The ferry is late.", "We wait.", "It rains.", "We leave.")
    targets = marked('Die <mrk mtype="x-sdl-deleted">Bahn</mrk>Fähre ist spät.', "Wir warten.", "", "Wir bleiben.")
    states = '<sdl:seg id="1" conf="Translated"/><sdl:seg id="4" conf="Draft" origin="tm" percent="71"/>'
    body = f"<source>all</source><seg-source>{sources}</seg-source><target>{targets}</target>"
    units = f'<trans-unit id="p">{body}<sdl:seg-defs>{states}</sdl:seg-defs></trans-unit>'
    embedded = f"<reference><internal-file>{'A' * 18 * 2**20}</internal-file></reference>"
    found = read(work.write("a.sdlxliff", document(file(units, header=embedded))))
    assert found.texts == [("The ferry is late.", "Die Fähre ist spät."), ("We wait.", "Wir warten.")]
    assert found.faults == [(3, "untranslated"), (4, "fuzzy")]
    assert dict(found.pairs[0]["meta"])["state"] == "Translated"


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_version_2(work, prefix, encoding):
    content = (
        '<xliff version="2.1" srcLang="de" trgLang="en"><file id="f"><unit id="1"><notes><note>Menu</note></notes>'
        '<originalData><data id="d">code</data></originalData>'
        '<segment state="final"><source>Eins<ph id="1"/>zwei</source><target><pc id="2">One</pc> two</target></segment>'
        "<ignorable><source> </source></ignorable><segment><source>Drei</source></segment></unit></file></xliff>"
    )
    content = content.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    found = read(work.write("a.xlf", content.encode(encoding)))
    assert (found.texts, found.faults) == ([("One two", "Eins zwei")], [(2, "untranslated")])
    assert dict(found.pairs[0]["meta"]) == {"id": "1", "note": "Menu", "state": "final"}


def test_a_file_may_leave_out_its_target_language(work):
    content = document(file(unit("Ja", "Yes"), languages='source-language="de"'))
    assert read(work.write("a.xlf", content)).texts == [("Yes", "Ja")]


def test_a_folder_of_languages_and_variants(work):
    for code in ("fr", "pt-BR", "pt-PT"):
        content = file(unit("Screen", f"in {code}"), languages=f'source-language="en" target-language="{code}"')
        work.write(f"data/{code}/messages.xlf", document(content))
    assert read(work.folder / "data", langs="en-pt-BR").texts == [("Screen", "in pt-BR")]
    with pytest.raises(UserError, match="several variants of pt"):
        read(work.folder / "data", langs="en-pt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document(file(unit("a", "b")))[:-9], "truncated"),
        (document(file(unit("a", ""))), "no finished translation"),
        (document(file(unit("a", "b"))).replace("de-DE", "fr"), "Is --langs right"),
        ("a\tb\n", "not XLIFF"),
    ],
    ids=range(4),
)
def test_refusals(work, content, message):
    with pytest.raises(UserError, match=message):
        read(work.write("a.xlf", content))
