"""Romanian has a comma under s and t, and a breve on a. Turkish names keep their cedilla."""

import re

SIGNS = "şţŞŢãǎǍ"

_WORD = re.compile(r"[^\W\d_]+")
_COMMAS = str.maketrans("şţŞŢǎǍ", "șțȘȚăĂ")
_ONLY_TURKISH = re.compile("[ğĞıİ]")
_NOT_ROMANIAN = re.compile("[ğĞıİçÇöÖüÜəƏ]")
_ONLY_ROMANIAN = re.compile("[ţțŢȚșȘăĂ]")
_RARE_IN_ROMANIAN = re.compile("[kyKY]")
_TILDE = re.compile("ã(?![oe])")
"""Portuguese has `ão` and `ãe`."""


def standard_letters(text: str) -> str:
    words = list(_WORD.finditer(text))
    has_commas = bool(re.search("[șțȘȚ]", text)) and not re.search("[ţŢ]", text)
    has_commas &= not any("ş" in word[0] and word[0].islower() for word in words)
    parts, done = [], 0
    for index, match in enumerate(words):
        word = match[0]
        if word.isascii() or _is_turkish(word, [near[0] for near in words[max(index - 1, 0) : index + 2]], has_commas):
            continue
        word = word.translate(_COMMAS)
        # Portuguese names may end in ã.
        if word.islower() or _ONLY_ROMANIAN.search(word):
            word = _TILDE.sub("ă", word)
        parts += [text[done : match.start()], word]
        done = match.end()
    return "".join([*parts, text[done:]])


def _is_turkish(word: str, neighbours: list[str], has_commas: bool) -> bool:
    """Without a Turkish letter in or beside it, `Beşiktaş` is known only where the rest of the text has commas."""
    if _ONLY_ROMANIAN.search(word):
        return False
    if _NOT_ROMANIAN.search(word):
        return True
    if word.islower():
        return False
    return any(map(_ONLY_TURKISH.search, neighbours)) or (has_commas and bool(_RARE_IN_ROMANIAN.search(word)))
