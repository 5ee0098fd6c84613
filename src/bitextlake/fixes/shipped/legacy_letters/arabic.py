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
_ARABIC_WORD = re.compile(r"\b(?:و?ال\w\w+|\w+ة|إ\w+)\b")


def without_shapes(text: str, break_mark: str = " ") -> str:
    """Where the shapes show that two letters do not join, `break_mark` keeps them apart.

    Text that was stored from left to right stays as it is, since its letters would spell every word backwards.
    """
    if len(_BACKWARD_WORD.findall(text)) > len(_FORWARD_WORD.findall(text)):
        return text
    return _BREAK.sub(break_mark, text).translate(_TO_LETTERS)


def own_letters(arabic: str, own: str) -> tuple[str, Callable[[str], str]]:
    """A text that is in Arabic stays so, or else it would pass for the language of its side."""
    table = str.maketrans(arabic, own)
    return arabic, lambda text: text if _is_arabic(text) else text.translate(table)


def _is_arabic(text: str) -> bool:
    return not _NOT_ARABIC.search(text) and len(_ARABIC_WORD.findall(text)) >= max(2, len(text.split()) / 5)
