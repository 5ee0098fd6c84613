"""Legacy forms of the Arabic script: the shapes of letters as characters, and Arabic's letters in other languages."""

import re
import unicodedata
from collections.abc import Callable

_FORMS = {
    char: (unicodedata.decomposition(char).partition(" ")[0], letters)
    for char in map(chr, [*range(0xFB50, 0xFDF0), *range(0xFE70, 0xFEFD)])
    if (letters := unicodedata.normalize("NFKC", char)) != char and letters[0] != " "
}
"""Each shape's place in a word, and its letters. The ligatures of whole words, such as ﷺ, are used on purpose."""
SHAPES = "".join(_FORMS)

_TO_LETTERS = str.maketrans({char: letters for char, (_, letters) in _FORMS.items()})
_JOINING = {letters for place, letters in _FORMS.values() if place == "<initial>"}


def _shapes(*places: str, joining: bool = False) -> str:
    chosen = (char for char, (place, to) in _FORMS.items() if place in places and (to[-1] in _JOINING or not joining))
    return f"[{''.join(chosen)}]"


_BACKWARD_WORD = re.compile(rf"(?<!\S){_shapes('<final>')}|{_shapes('<initial>')}(?!\S)")
_FORWARD_WORD = re.compile(rf"(?<!\S){_shapes('<initial>')}|{_shapes('<final>')}(?!\S)")
_BREAK = re.compile(f"(?<={_shapes('<final>', '<isolated>', joining=True)})(?={_shapes('<initial>', '<isolated>')})")

_NOT_ARABIC = re.compile("[پچژگکیٹڈڑںھہےټډړږښڼېۍڕڵۆێە]")
_CLAUSE = re.compile('[^:"«»“”()﴾﴿]+')
"""A quotation is one of its own."""
_VOWEL_SIGN = re.compile("[\u064c-\u0652\u0670]")
_LIKELY_ARABIC = re.compile(r"\b(?:[وبف]?ال\w\w+|في|على|عن|كيف|هل|يا|لك|لكم)\b")
_SURELY_ARABIC = re.compile(r"\b(?:\w+ة|و?[إأ]\w+|هذا|هذه|ذلك)\b")

OF_PASHTO = "ټډړږښڼځڅېۍ"
OF_SINDHI_AND_UYGHUR = "ڪٻڀٺٽٿڃڄڇڊڌڍڏڙڦڱڳڻۇۈۋڭ"


def without_shapes(text: str, break_mark: str = " ") -> str:
    """Where the shapes show that two letters do not join, `break_mark` keeps them apart.

    Text that was stored from left to right stays as it is, since its letters would spell every word backwards.
    """
    if len(_BACKWARD_WORD.findall(text)) > len(_FORWARD_WORD.findall(text)):
        return text
    return _BREAK.sub(break_mark, text).translate(_TO_LETTERS)


def own_letters(arabic: str, own: str, foreign: str) -> tuple[str, Callable[[str], str]]:
    """A quotation or line stays if it is in Arabic, or has a `foreign` letter of a language that needs Arabic's."""
    table = str.maketrans(arabic, own)

    def replace(clause: re.Match[str]) -> str:
        stays = _is_arabic(clause[0]) or not set(foreign).isdisjoint(clause[0])
        return clause[0] if stays else clause[0].translate(table)

    return arabic, lambda text: _CLAUSE.sub(replace, text)


def _is_arabic(text: str) -> bool:
    """By its words, or by the vowel signs with which scripture is written."""
    if _NOT_ARABIC.search(text):
        return False
    words, bare = text.split(), _VOWEL_SIGN.sub("", text)
    vowelled = sum(len(_VOWEL_SIGN.findall(word)) > 1 for word in words)
    evidence = vowelled + len(_LIKELY_ARABIC.findall(bare)) + 2 * len(_SURELY_ARABIC.findall(bare))
    return evidence >= max(2, len(words) / 4)
