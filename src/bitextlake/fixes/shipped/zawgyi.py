"""Burmese in Zawgyi, a font that put its glyphs on Unicode's Myanmar block in the order in which they are drawn."""

import re
import unicodedata
import warnings
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix
from bitextlake.text.buffers import Array, mask

_E, _RA, _STACK, _ASAT, _KINZI = "\u1031", "\u103c", "\u1039", "\u103a", "\u1004\u103a\u1039"
_CONSONANT = "\u1000-\u1021\u1025\u103f"
_ROWS = ("က-င", "စ-ည", "ဋ-ဏ", "တ-န", "ပ-မ", "ယ", "ရ", "လ", "ဝ", "သ")
"""A consonant is stacked only on one of its own row of the alphabet."""

_IMPOSSIBLE = "|".join(
    [
        "[\u1033\u1034\u1060-\u1097]|\u1031.\u105a",  # letters of other languages
        f"(?:^|[^{_CONSONANT}\u103b-\u103e])[\u1031\u103b]",  # signs that follow no consonant
        f"{_STACK}(?:$|[^\u1000-\u1021])|[^{_CONSONANT}{_ASAT}]{_STACK}",
        *(f"[{row}]{_STACK}[^{row}]" for row in _ROWS),
        f"{_ASAT}[\u102b-\u102e\u1032\u1036\u103c-\u103e]|\u1036[\u102f\u1030]",  # signs out of order
    ]
)
"""What Burmese in Unicode does not have."""
_MIN_PROBABILITY = 0.8
_OTHER_LANGUAGE = re.compile("[\u1022\u1028\u1035\u105b-\u105f\u1098-\u109f]")
"""The few letters of Shan, Mon and Karen on which Zawgyi has no glyph."""

_STACKED = dict(zip("ၠၡၢၣၥၦၧၨၩၬၭၰၱၲၳၴၵၶၷၸၹၺၻၼႅ႓", "ကခဂဃစဆဆဇဈဋဌဏတတထထဒဓနပဖဗဘမလဘ", strict=True))
_GLYPHS = str.maketrans(
    {
        **{glyph: _STACK + consonant for glyph, consonant in _STACKED.items()},
        # Signs, many in several sizes
        **dict.fromkeys("\u103b\u107e\u107f\u1080\u1081\u1082\u1083\u1084", _RA),
        **dict.fromkeys("\u103a\u107d", "\u103b"),
        **dict.fromkeys("\u103d\u1087", "\u103e"),
        **dict.fromkeys("\u1094\u1095", "\u1037"),
        **dict(zip("\u1039\u103c\u1033\u1034", "\u103a\u103d\u102f\u1030", strict=True)),
        # Letters, cut short to leave room below
        **dict(zip("ၪၫႏ႐ႆ", "ဉညနရဿ", strict=True)),
        # Ligatures. U+1064 stands for the kinzi until it has moved to the front of its syllable.
        **dict(zip("ၮၯ႑႒႗႖", ["ဍ္ဍ", "ဍ္ဎ", "ဏ္ဍ", "ဋ္ဌ", "ဋ္ဋ", "္တွ"], strict=True)),
        **dict(zip("ၚႈႉႊႎ", ["ါ်", "ှု", "ှူ", "ွှ", "ိံ"], strict=True)),
        **{glyph: "\u1064" + vowel for glyph, vowel in zip("ႋႌႍ", "ိီံ", strict=True)},
    }
)
_SIGN_ORDER = "\u103b\u103c\u103d\u103e\u1031\u102d\u102e\u1032\u102f\u1030\u102b\u102c\u1036\u1037\u103a\u1038"
"""As Unicode stores them, after the consonants."""
_AFTER = "".join(sign for sign in _SIGN_ORDER if sign not in _E + _RA) + "\u1064"
_SYLLABLE = re.compile(f"([{_E}{_RA}]{{0,4}})([\u1000-\u102a\u103f၀၇])((?:[{_AFTER}]|{_STACK}[{_CONSONANT}])*)")
_STACKED_CONSONANT = re.compile(f"{_STACK}.")
_SAME_SHAPE = {"၀": "ဝ", "၇": "ရ"}
"""Digits that are typed for letters."""
_ZERO_AS_LETTER = re.compile("(?<![၀-၉.,])၀(?=[\u1000-\u1021]\u1037?\u103a)")


class Zawgyi(Fix):
    name, place = "zawgyi", 20
    meaning = "Converts Burmese from the Zawgyi font's encoding to Unicode."

    def signs(self) -> list[str]:
        if self.language != "my":
            return []
        return list(map(chr, [0x1031, 0x1033, 0x1034, *range(0x1039, 0x103D), 0x105A, *range(0x1060, 0x1098)]))

    def suspects(self, texts: pa.Array) -> Array:
        return mask(pc.match_substring_regex(texts, _IMPOSSIBLE))

    def repair(self, text: str) -> str:
        """Shan, Mon and Karen use the same characters as Zawgyi, which Google's detector knows."""
        if _OTHER_LANGUAGE.search(text) or not _is_zawgyi(text):
            return text
        converted = to_unicode(text)
        return text if _is_zawgyi(converted) else converted


def to_unicode(text: str) -> str:
    text = _SYLLABLE.sub(_in_stored_order, text.translate(_GLYPHS))
    text = re.sub("၎(?!င်း)", "၎င်း", _ZERO_AS_LETTER.sub("ဝ", text))
    return unicodedata.normalize("NFC", text)


def _in_stored_order(match: re.Match[str]) -> str:
    before, letter, after = match.groups()
    stacked = "".join(_STACKED_CONSONANT.findall(after))
    signs = "".join(sign for sign in _SIGN_ORDER if sign in before + after)
    if signs.strip("\u1038") and not match.string[match.start() - 1 : match.start()].isdigit():
        letter = _SAME_SHAPE.get(letter, letter)
    if letter == "ဥ" and (stacked or _ASAT in signs or "\u102c" in signs):
        letter = "ဉ"
    if letter == "စ" and signs.startswith("\u103b"):
        letter, signs = "ဈ", signs[1:]
    if _ASAT in signs and set(signs) <= set("\u103a\u102f"):  # The contraction in ကျွန်ုပ်
        signs = signs[::-1]
    return (_KINZI if "\u1064" in after else "") + letter + stacked + signs


def _is_zawgyi(text: str) -> bool:
    return bool(re.search(_IMPOSSIBLE, text)) and _detector().get_zawgyi_probability(text) >= _MIN_PROBABILITY


@cache
def _detector() -> Any:
    from myanmartools import ZawgyiDetector  # noqa: PLC0415

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of how it opens its model
        return ZawgyiDetector()
