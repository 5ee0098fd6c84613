import pytest

from bitextlake.base.errors import UserError
from tests.reading import read
from tests.samples import PAIRS


def catalogue(body, language="de", charset="UTF-8", more=""):
    fields = f'"Language: {language}\\n"\n"Content-Type: text/plain; charset={charset}\\n"\n'
    return f'# A title.\n#, fuzzy\nmsgid ""\nmsgstr ""\n{fields}{more}\n{body}'


def entries(pairs):
    escaped = ([text.replace('"', r"\"") for text in pair] for pair in pairs)
    return "".join(f'msgid "{msgid}"\nmsgstr "{msgstr}"\n\n' for msgid, msgstr in escaped)


BODY = r"""#. A button
#: ui.c:12
msgctxt "verb"
msgid "Open"
msgstr "Öffnen"

msgctxt "state"
msgid "Open"
msgstr "Offen"
msgid ""
"Say \"yes\"\n"
"now"
msgstr  "Sag jetzt "
"\"ja\""

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] "Eine Datei"
msgstr[1] "%d Dateien"

#, fuzzy
#| msgid "Save"
msgid "Save all"
msgstr "Speichern"

msgid "Quit"
msgstr ""

msgid "Cut"
msgstr "Ausschneid

#~ msgid "Old"
#~ msgstr "Alt"

msgctxt "state"
msgid "Open"
msgstr "Geöffnet"
# The end.
"""


@pytest.mark.parametrize(
    ("name", "charset", "newline"), [("a.po", "UTF-8", "\n"), ("a.po", "ISO-8859-1", "\r\n"), ("a.txt", "UTF-16", "\n")]
)
def test_every_entry_is_a_pair_or_a_reject(work, name, charset, newline):
    found = read(work.write(name, catalogue(BODY, charset=charset).replace("\n", newline).encode(charset)))
    assert found.texts == [
        ("Open", "Öffnen"),
        ("Open", "Offen"),
        ('Say "yes" now', 'Sag jetzt "ja"'),
        ("One file", "Eine Datei"),
        ("%d files", "%d Dateien"),
        ("Open", "Geöffnet"),
    ]
    assert found.faults == [(1, "header"), (7, "fuzzy"), (8, "untranslated"), (9, "syntax"), (10, "obsolete")]
    assert dict(found.pairs[0]["meta"]) == {"context": "verb", "references": "ui.c:12", "comments": "A button"}


@pytest.mark.parametrize(
    ("language", "rule", "sources"),
    [
        ("ja", "nplurals=1; plural=0;", ["many"]),
        ("pl", "nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);", ["one", "many", "many"]),
        ("ar", "nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;", ["many", "one", "many"]),
    ],
)
def test_the_singular_goes_with_the_form_for_one(work, language, rule, sources):
    body = 'msgid "one"\nmsgid_plural "many"\n' + "".join(f'msgstr[{n}] "form {n}"\n' for n in range(len(sources)))
    file = work.write("a.po", catalogue(body, language, more=f'"Plural-Forms: {rule}\\n"\n'))
    assert read(file, langs=f"en-{language}").texts == [(source, f"form {n}") for n, source in enumerate(sources)]


def test_the_languages_of_a_catalogue(work):
    backwards = entries(pair[::-1] for pair in PAIRS)
    assert read(work.write("a.po", catalogue(entries(PAIRS))), langs="de-en").texts == PAIRS
    assert read(work.write("b.po", entries(PAIRS)), langs="de-en").texts == PAIRS
    assert read(work.write("c.po", catalogue(backwards, "en"))).texts == PAIRS
    assert read(work.write("d.po", backwards)).texts == PAIRS
    stated = catalogue(entries([("Ja", "Yes")]), "en", more='"X-Source-Language: de\\n"\n')
    assert read(work.write("e.po", stated)).texts == [("Yes", "Ja")]
    with pytest.raises(UserError, match="Is --langs right"):
        read(work.folder / "a.po", langs="fr-de")


@pytest.mark.parametrize("portugal", ["pt", "pt_PT"])
def test_a_folder_of_catalogues(work, portugal):
    for language in ("de", "fr", "en_GB", "pt_BR", portugal):
        work.write(f"po/{language}.po", catalogue(entries([("Colour", f"in {language}")]), language))
    work.write("po/nl.po", catalogue(entries([("Colour", "Kleur")]), language=""))
    work.write("po/more/de.po", catalogue(entries([("Colour", "")])))
    assert read(work.folder / "po").texts == [("Colour", "in de")]
    assert read(work.folder / "po", langs="en-pt-BR").texts == [("Colour", "in pt_BR")]
    assert read(work.folder / "po", langs="en-pt-PT").texts == [("Colour", f"in {portugal}")]
    with pytest.raises(UserError, match="several variants of pt"):
        read(work.folder / "po", langs="en-pt")


def test_lines_that_end_with_cr_alone_are_named_as_the_cause(work):
    with pytest.raises(UserError, match="CR alone"):
        read(work.write("a.po", catalogue(entries(PAIRS)).replace("\n", "\r")))


def test_a_catalogue_that_is_mostly_untranslated_is_read(work):
    assert read(work.write("a.po", catalogue(entries([("Later", "")] * 200 + PAIRS)))).texts == PAIRS
