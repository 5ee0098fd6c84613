"""The legacy forms of each language, and what replaces them."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from bitextlake.fixes.shipped.legacy_letters import arabic, romanian


class Form(NamedTuple):
    languages: str | None
    """None stands for all."""
    signs: str
    replace: Callable[[str], str]
    pattern: str | None = None
    """What a text with a sign must match as well, where the signs are everyday letters."""


def _unfolded(first: int, last: int) -> tuple[str, Callable[[str], str]]:
    """Characters that Unicode has only for the sake of older standards."""
    table = {point: unicodedata.normalize("NFKC", chr(point)) for point in range(first, last + 1)}
    return "".join(map(chr, table)), lambda text: text.translate(table)


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def _substitution(pattern: str, new: str | Callable[[re.Match[str]], str]) -> Callable[[str], str]:
    compiled = re.compile(pattern)
    return lambda text: compiled.sub(new, text)


def _spellings(table: dict[str, str]) -> Callable[[str], str]:
    return _substitution("|".join(table), lambda match: table[match[0]])


def _in_two_parts(language: str, ring: str, tones: str, aa: str, am: str, e: str, ae: str) -> Form:
    """Vowels of Thai and Lao that were typed as the two signs that they look like."""
    table = {e + e: ae, ring + aa: am}
    for tone in tones:
        table |= {ring + tone + aa: tone + am}
    return Form(language, ring + e, _spellings(table), f"{e}{e}|{ring}[{tones}]?{aa}")


def _radicals(languages: str, exceptions: dict[str, str]) -> Form:
    """Text from PDF files has them for the characters that they look like. One by itself is meant as a radical."""
    table = {char: unicodedata.normalize("NFKC", char) for char in _span(0x2F00, 0x2FD5)} | exceptions
    radical, letter = "[\u2f00-\u2fd5]", "[\u2f00-\u2fd5\u3041-\u30fa\u4e00-\u9fff0-9]"
    pattern = f"(?<={letter}){radical}|{radical}(?={letter})"
    return Form(languages, "".join(table), _substitution(pattern, lambda match: table[match[0]]))


def _full_width(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _icelandic_eth(text: str) -> str:
    """It looks like `Đ`. A text with `þ` or `ð` has Icelandic in it."""
    return text if re.search("[Þþð]", text) else text.replace("Ð", "Đ")


def _ukrainian_vowels(text: str) -> str:
    """Old Mongolian fonts had `ө` and `ү` in their place. Ukrainian itself seldom has them after a consonant."""
    if not _MONGOLIAN_SPELLING.search(text.lower()) or re.search("[өүӨҮіІ]", text):
        return text
    return text.translate(str.maketrans("єїЄЇ", "өүӨҮ"))


_MONGOLIAN_SPELLING = re.compile(r"[бвгджзлмнрстхцчш][єї]|єє|її\w|[єї]\w{0,9}э|\bє\w{1,3}є|\bї[^\Wхсдзжї]")
_CHILLUS = {f"{old}\u0d4d\u200d": new for old, new in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)}
_GREEK = "[ΆΈ-ώ]"

FORMS = [
    Form(None, *_unfolded(0xFB00, 0xFB06)),  # ﬁ and the other ligatures of print
    Form("ro", romanian.SIGNS, romanian.standard_letters),
    Form("nl", *_unfolded(0x132, 0x133)),
    Form("hr bs sr cnr", *_unfolded(0x1C4, 0x1CC)),
    Form("hr bs sr cnr vi", "Ð", _icelandic_eth),
    Form("mn", "єїЄЇ", _ukrainian_vowels),
    Form("el", "µ", _substitution(f"(?<={_GREEK})µ|µ(?=µ?{_GREEK})", "μ")),
    Form("el", "∆", _substitution(f"(?<={_GREEK})∆|∆(?={_GREEK})", "Δ")),
    Form("ar ur ps ckb", arabic.SHAPES, arabic.without_shapes),
    Form("fa", arabic.SHAPES, lambda text: arabic.without_shapes(text, break_mark="\u200c")),
    Form("fa ur ckb", *arabic.own_letters("كيى", "کیی", foreign=arabic.OF_PASHTO + arabic.OF_SINDHI_AND_UYGHUR)),
    Form("ps", *arabic.own_letters("ك", "ک", foreign=arabic.OF_SINDHI_AND_UYGHUR)),
    Form("ml", "\u200d", _spellings(_CHILLUS)),
    Form("bn as", "\u200d", _spellings({"ত\u09cd\u200d": "ৎ"})),
    _in_two_parts("th", "\u0e4d", _span(0xE48, 0xE4B), "า", "ำ", "เ", "แ"),
    _in_two_parts("lo", "\u0ecd", _span(0xEC8, 0xECB), "າ", "ຳ", "ເ", "ແ"),
    # The radical for `door` stands for 戶 or 户, as the text is Traditional or Simplified.
    _radicals("zh yue", {"\u2f3e": "\u2f3e", "\u2fad": "青"}),
    _radicals("ja", {"\u2f3e": "戸", "\u2fad": "青", "\u2fca": "黒"}),
    # A single half-width letter is often part of an emoticon.
    Form("ja", _span(0xFF66, 0xFF9D), _substitution("[\uff66-\uff9d][\uff66-\uff9f]+", _full_width)),
]
