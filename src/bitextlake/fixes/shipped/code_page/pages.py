"""The code pages in which each language used to be written."""

_CENTRAL = ("cp1250", "iso8859-2")
_CYRILLIC = ("cp1251", "iso8859-5")
_TABLE = [
    ("ru", "Cyrl", (*_CYRILLIC, "koi8-r", "cp866")),
    ("uk", "Cyrl", (*_CYRILLIC, "koi8-u")),
    ("be bg mk sr bs cnr", "Cyrl", _CYRILLIC),
    ("kk", "Cyrl", ("kz1048", "ptcp154")),
    ("mn ky", "Cyrl", ("cp1251",)),
    ("el", "Grek", ("cp1253", "iso8859-7")),
    ("he yi", "Hebr", ("cp1255",)),
    ("ar", "Arab", ("cp1256", "iso8859-6")),
    ("fa ur", "Arab", ("cp1256",)),
    ("th", "Thai", ("cp874",)),
    ("zh yue", "Hani", ("gbk", "cp950")),
    ("ja", "Jpan", ("cp932", "euc-jp")),
    ("ko", "Kore", ("cp949",)),
    ("cs sk pl hu sl hr bs sr cnr", "Latn", _CENTRAL),
    ("ro", "Latn", (*_CENTRAL, "iso8859-16")),
    ("lt lv et", "Latn", ("cp1257", "iso8859-13")),
    ("tr", "Latn", ("cp1254",)),
    ("mt eo", "Latn", ("iso8859-3",)),
]

STAND_INS = {"ro": "şţŞŢ", "mn": "єїЄЇ"}
"""What was written for the letters that the code pages lacked. `legacy_letters` replaces them."""


def code_pages(language: str) -> dict[str, tuple[str, ...]]:
    """By script, the commonest first. Latin comes last, as its damage is the hardest to be sure of."""
    return {script: pages for languages, script, pages in _TABLE if language in languages.split()}
