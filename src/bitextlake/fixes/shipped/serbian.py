"""Serbian and its kin in either of their scripts."""

import re
import string

from bitextlake.fixes.fix import Fix, Use

_LANGUAGES = ("sr", "bs", "cnr", "hr", "sh")
_LATIN = dict(zip("абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš", strict=True))
_LATIN |= {"љ": "lj", "њ": "nj", "џ": "dž"}
_TO_LATIN = str.maketrans(_LATIN | {old.upper(): new.title() for old, new in _LATIN.items()})
_CYRILLIC = {new: old for old, new in _LATIN.items()}

_WORD = re.compile(r"[^\W\d_]+")
_SERBIAN_CYRILLIC = re.compile(f"[{''.join(_LATIN)}ѐѝa-zčćđšž]+", re.IGNORECASE)
_LETTER = re.compile("lj|nj|dž|.", re.IGNORECASE)

_NOT_PROSE = (
    r"(?<![\w.+-])(?:[\w.+-]+(?:://|@)[^\s\"”“»<>]+"  # addresses
    r"|(?:[\w-]+\.)+(?:com|org|net|gov|edu|info|io|rs|ba|hr|me|eu|uk|de|ru|html?|php|pdf|txt|jpg|png|exe)\b(?:/\S*)?)"
    r"|(?<!\w)[@#]\w+|</?[A-Za-z][^<>]{0,200}>|\{[^{}\s]{0,50}\}|&\w{1,20};|\\[A-Za-z]|\$\w+"
    r"|%(?:\(\w{1,50}\)|\d{1,2}\$)?[-+#\d.*]{0,8}[hlzj]{0,2}[A-Za-z]|(?<!\S)--?[A-Za-z][\w-]*|°[CF]\b"
)
_PIECE = re.compile(rf"{_NOT_PROSE}|(?P<word>[^\W\d_]+)")
_FOREIGN = re.compile(
    r"[^a-pr-vzčćđšž]|([bcfghklmprstv])\1|ck(?![aeiou])|(?<!o)ph|gh|ch|^th|th$|sh$|[ac]tions?$"
    r"|oo[dfkt]$|oog[^r]"
)
"""Letters and spellings that Serbian does not have, but for those that meet after a prefix."""
_AFTER_PREFIX = re.compile("^(?:super|hiper|inter)r|^(?:post|trans)[ts]|^subb")
_ROMAN_NUMERAL = re.compile("(?:M{1,2}(?=[CMX]))?(?:CM|C(?=[LX]))?(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_ALSO_WORDS = ("I", "VI", "LI")
_TWO_LETTERS = re.compile(
    r"(?:(?:^|(?<=^ne))(?:nad(?=ž(?:[in]|[eu][a-z]{3}|anr))|od(?=ž(?:a[lr]|iv|vak))|pod(?=ž[aiu])|pred(?=ž[eiu]))"
    r"|in(?=je[kc])|[ki]on(?=ju[gn])|^tan(?=jug)|^van(?=jez))"
)
"""Prefixes after which `dž` and `nj` are two letters."""


class _Conversion(Fix):
    use = Use.ON_REQUEST


class SerbianLatin(_Conversion):
    name, place, opposite = "serbian_latin", 82, "serbian_cyrillic"
    meaning = "Writes Serbian, Bosnian or Montenegrin in Latin letters."

    def signs(self) -> str:
        return "".join(map(chr, _TO_LATIN)) if self.language in _LANGUAGES else ""

    def repair(self, text: str) -> str:
        is_heading = text.isupper()
        return _WORD.sub(lambda match: _in_latin(match[0], is_heading), text)


class SerbianCyrillic(_Conversion):
    name, place, opposite = "serbian_cyrillic", 83, "serbian_latin"
    meaning = "Writes Serbian, Bosnian or Montenegrin in Cyrillic, but for addresses, Roman numerals and foreign words."

    def signs(self) -> str:
        return f"{string.ascii_letters}čćđšžČĆĐŠŽ" if self.language in _LANGUAGES else ""

    def repair(self, text: str) -> str:
        is_heading = text.isupper()
        return _PIECE.sub(lambda match: match[0] if _stays(match, is_heading) else _in_cyrillic(match[0]), text)


def _in_latin(word: str, is_heading: bool) -> str:
    """A word with a letter of another language, such as Russian, stays whole."""
    if not _SERBIAN_CYRILLIC.fullmatch(word):
        return word
    latin = word.translate(_TO_LATIN).replace("ѐ", "è").replace("ѝ", "ì")
    return latin.upper() if word.isupper() and (len(word) > 1 or is_heading) else latin


def _stays(match: re.Match[str], is_heading: bool) -> bool:
    word = match["word"]
    if not word or (_FOREIGN.search(word.lower()) and not _AFTER_PREFIX.match(word.lower())):
        return True
    if not (word.islower() or word.isupper() or word.istitle() or word.replace("j", "J").replace("ž", "Ž").isupper()):
        return True  # iPhone
    if word not in _ALSO_WORDS:
        return word != "L" and bool(_ROMAN_NUMERAL.fullmatch(word)) and (word != "V" or _is_inside_sentence(match))
    return not is_heading and (word != "I" or _is_inside_sentence(match))


def _is_inside_sentence(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 2, 0) : match.start()]
    return len(before) == 2 and before[0].isalpha() and before[1] == " "


def _in_cyrillic(word: str) -> str:
    cut = match.end() if (match := _TWO_LETTERS.search(word.lower())) else 0
    letters = _LETTER.findall(word[:cut]) + _LETTER.findall(word[cut:])
    return "".join(_CYRILLIC.get(old) or _CYRILLIC.get(old.lower(), old).upper() for old in letters)
