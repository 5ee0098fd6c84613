"""Takes a misread text back to its bytes, and reads those in the code page that fits them best."""

import re
import unicodedata
from abc import ABC, abstractmethod
from itertools import pairwise

from bitextlake.fixes.shipped.code_page.likelihood import log_likelihood

_HIGH_BYTES = bytes(range(0x80, 0x100))
MISREAD = {char: byte for byte in _HIGH_BYTES for char in chr(byte) + bytes([byte]).decode("cp1252", "ignore")}
"""The byte behind each character that Latin-1 or Windows-1252 has beyond ASCII."""

_TO_LATIN_1 = str.maketrans(MISREAD)
_WINDOWS_PUNCTUATION = {byte: char for char, byte in MISREAD.items() if char > "\u2000"} | {ord("ˇ"): "·"}
"""The ISO code pages lack dashes, bullets and curly quotes, so web pages added those as entities."""
_WESTERN = f"\x00-\x7f{''.join(MISREAD)}"
_STRETCH = re.compile(f"[{_WESTERN}]+")
_OTHER_LETTER = re.compile(rf"[^\W{_WESTERN}]")
_NOT_TEXT = re.compile("[\x80-\x9f\ue000-\uf8ff]")
_STRAY_ACCENT = re.compile("[´¨¯¸˙˝΅¤]")
_RARER_MARGIN = 7
"""In nats, by which a reading in another code page than the commonest must be likelier than the next."""
_SHARE_OF_UTF8 = 0.8
"""Of the bytes beyond ASCII. By chance, up to half of those in a Thai or Chinese code page are valid UTF-8."""


def is_western(text: str) -> bool:
    """Whether it has no letter that a misreading cannot give. A symbol, such as an emoji, may have been added since."""
    return not _OTHER_LETTER.search(text)


def is_misread_utf8(text: str) -> bool:
    data = text.translate(_TO_LATIN_1).encode("latin-1", "ignore")
    high = data.translate(None, bytes(range(0x80)))
    invalid = len(data) - len(data.decode("utf-8", "ignore").encode())
    return len(high) - invalid >= _SHARE_OF_UTF8 * len(high)


def is_miscased(word: str) -> bool:
    return not word.islower() and any(first.islower() and second.isupper() for first, second in pairwise(word))


class Reader(ABC):
    """For one language in one script."""

    def __init__(self, language: str, script: str, pages: tuple[str, ...]) -> None:
        self.language, self.script, self.pages = language, script, pages
        self.locale = "sr_Latn" if script == "Latn" and language in ("sr", "cnr") else language

    @property
    def margin(self) -> float:
        """In nats, by which the reading in the commonest code page must be likelier than the next."""
        return 1

    @abstractmethod
    def signs(self) -> set[str]: ...

    @abstractmethod
    def score(self, misread: str, text: str, page: str) -> int | None:
        """How well `text` is spelt. None unless it is certain that `misread` is damaged, and `text` could be right."""

    def restored(self, misread: str) -> str | None:
        scores: dict[str, int] = {}
        for page in self.pages:
            text = _decoded(misread, page)
            if text and text not in scores and (score := self.score(misread, text, page)) is not None:
                scores[text] = score
        best = [text for text, score in scores.items() if score == max(scores.values())]
        return self._likeliest(best) if best else None

    def _likeliest(self, texts: list[str]) -> str | None:
        """Lower case in KOI8 reads as capitals in Windows-1251, and Slovak `¾` may be `ľ` or `ž`."""
        spellings: dict[str, str] = {}
        for text in sorted(texts, key=lambda text: len(_STRAY_ACCENT.findall(text))):
            spellings.setdefault("".join(filter(str.isalpha, unicodedata.normalize("NFD", text))), text)
        if len(spellings) == 1:
            return next(iter(spellings.values()))
        likelihoods = {text: log_likelihood(text, self.locale) for text in spellings.values()}
        for text, own in likelihoods.items():
            lead = own - max(value for other, value in likelihoods.items() if other != text)
            if lead >= (self.margin if text == texts[0] else _RARER_MARGIN):
                return text
        return None


def _decoded(misread: str, page: str) -> str | None:
    try:
        text = _STRETCH.sub(lambda match: match[0].translate(_TO_LATIN_1).encode("latin-1").decode(page), misread)
    except UnicodeDecodeError:
        return None
    if page.startswith("iso8859"):
        text = text.translate(_WINDOWS_PUNCTUATION)
    return None if _NOT_TEXT.search(text) else text
