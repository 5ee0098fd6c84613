"""Damages the letters of NTREX without the help of the fixes, and counts the lines that come back.

`python -m tests.fixes.damaged_letters FOLDER` prints the figures for all lines.
"""

import random
import re
import sys
from pathlib import Path
from typing import NamedTuple

from bitextlake.base.languages import language
from tests.fixing import fixed, ntrex

_WINDOWS = {byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)}
_CEDILLAS = str.maketrans("șțȘȚ", "şţŞŢ")
_ARABIC = str.maketrans("کی", "كي")
_SHAPES = {"Cyrl": ("аеорсхуАВЕКМНОРСТХ", "aeopcxyABEKMHOPCTX"), "Grek": ("οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oABEZHIKMNOPTYX")}


def misread(text, page, reader="cp1252"):
    as_latin_1 = text.encode(page).decode("latin-1")
    return as_latin_1.translate(_WINDOWS) if reader == "cp1252" else as_latin_1


def in_code_page(page, reader="cp1252"):
    """What the code page lacks is a question mark already in the sound line, as are NTREX's control characters."""

    def damage(line):
        line = line.translate({"cp1250": _CEDILLAS, "iso8859-2": _CEDILLAS, "cp1256": {ord("ی"): "ي"}}.get(page, {}))
        line = re.sub("[\x80-\x9f]", "?", line).encode(page, "replace").decode(page)
        return line, misread(line, page, reader)

    return damage


def replacing(*pairs):
    def damage(line):
        damaged = line
        for old, new in pairs:
            damaged = damaged.replace(old, new)
        return line, damaged

    return damage


def with_look_alikes(own, other):
    """One word in five gets one, as from a slip of the keyboard or of OCR. The word keeps a letter of its own."""

    def damage(line):
        chance, words = random.Random(line), line.split(" ")
        for index, word in enumerate(words):
            places = [at for at, char in enumerate(word) if char in own]
            if places and sum(map(str.isalpha, word)) > 1 and chance.random() < 0.2:
                at = chance.choice(places)
                words[index] = word[:at] + other[own.index(word[at])] + word[at + 1 :]
        return line, " ".join(words)

    return damage


_PAGES = {
    "cp1250 iso8859-2": "ces pol slv hrv bos srp-Latn ron",
    "iso8859-16": "ron",
    "cp1257": "lit lav est",
    "cp1254": "tur",
    "iso8859-3": "mlt",
    "cp1251": "rus bul mkd srp-Cyrl mon",
    "koi8-r cp866 iso8859-5": "rus",
    "cp1253 iso8859-7": "ell",
    "cp1256": "arb fas",
    "cp874": "tha",
    "gbk": "zho-CN",
    "cp932 euc-jp": "jpn",
}
DAMAGES = {
    **{
        (name, page): in_code_page(page)
        for pages, names in _PAGES.items()
        for page in pages.split()
        for name in names.split()
    },
    ("ces", "cp1250 as Latin-1"): in_code_page("cp1250", "latin-1"),
    ("rus", "cp1251 as Latin-1"): in_code_page("cp1251", "latin-1"),
    ("ron", "cedillas"): lambda line: (line, line.translate(_CEDILLAS)),
    ("fas", "Arabic letters"): lambda line: (line, line.translate(_ARABIC)),
    ("mon", "Ukrainian letters"): replacing(*zip("өүӨҮ", "єїЄЇ", strict=True)),
    ("tha", "vowels in two parts"): replacing(("ำ", "\u0e4dา"), ("แ", "เเ")),
    ("lao", "vowels in two parts"): replacing(("ຳ", "\u0ecdາ"), ("ແ", "ເເ")),
    ("zho-CN", "radicals"): replacing(*zip("一人大日月用文方生", "⼀⼈⼤⽇⽉⽤⽂⽅⽣", strict=True)),
    ("eng", "ligatures"): replacing(("fi", "ﬁ"), ("fl", "ﬂ")),
    **{(name, "look-alikes"): with_look_alikes(*_SHAPES["Cyrl"]) for name in ("rus", "bul", "mkd", "srp-Cyrl", "mon")},
    ("ell", "look-alikes"): with_look_alikes(*_SHAPES["Grek"]),
    **{(name, "look-alikes"): with_look_alikes(*_SHAPES["Cyrl"][::-1]) for name in ("eng", "deu", "srp-Latn")},
}


class Outcome(NamedTuple):
    lines: int
    damaged: int
    lost: list[str]
    """What became of the lines that did not come back."""


def outcome(data, name, kind, rows=slice(None)):
    sound, damaged = zip(*map(DAMAGES[name, kind], ntrex(data, name)[rows]), strict=True)
    wanted, got = fixed(sound, language(name)), fixed(damaged, language(name))
    lost = [line for line, right in zip(got, wanted, strict=True) if line != right]
    return Outcome(len(sound), sum(map(str.__ne__, sound, damaged)), lost)


if __name__ == "__main__":
    print("Language | Damage | Lines damaged | Back, of all | Of those damaged | The same, from line 1,001")
    for key in DAMAGES:
        first, second = (outcome(Path(sys.argv[1]), *key, rows) for rows in (slice(1000), slice(1000, None)))
        lines, damaged, lost = (one + other for one, other in zip(first, second, strict=True))
        shares = (1 - len(lost) / lines, 1 - len(lost) / damaged, 1 - len(second.lost) / second.damaged)
        print(*key, damaged, *(f"{share:.1%}" for share in shares), sep=" | ")
