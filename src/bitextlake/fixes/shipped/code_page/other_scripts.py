"""Misread text in other scripts than Latin, which shows as rows of accented letters that no Western word has."""

import re
import unicodedata
from functools import cached_property

from bitextlake.fixes.shipped.code_page.pages import STAND_INS
from bitextlake.fixes.shipped.code_page.reader import MISREAD, Reader, is_miscased
from bitextlake.text.alphabets import alphabet

_COMMON_CHARACTERS = {
    "Hani": [("gb2312", 0xB0A1, 0xD7F9), ("big5", 0xA440, 0xC67E)],
    "Jpan": [("euc-jp", 0xA1B8, 0xA1BC), ("euc-jp", 0xA4A1, 0xA5F6), ("euc-jp", 0xB0A1, 0xCFD3)],
    "Kore": [("euc-kr", 0xB0A1, 0xC8FE)],
}
"""The national standards have the characters of everyday use in blocks of their own."""

_RUN = re.compile(r"[^\x00-\xbf\u2000-\u206f\u3000-\u3003\u3008-\u301f،؛؟\uff01-\uff5e]+")
_LATIN_LETTER = re.compile("[A-Za-z]")
_NO_LOOK_ALIKE = re.compile("[DFGILNQRSUVWYZbdf-hk-nq-wz]")
"""A Cyrillic word may have had Latin letters of the same shape before it was misread."""
_IMPOSSIBLE_START = re.compile("[ךםןףץςыЫьЬ].")
"""The final forms of Hebrew come first in text that was stored in visual order."""
_GOOD_FOR_EACH_BAD = 3
_MANY_LETTERS = 8
"""So many different ones are proof too, where look-alikes break up every run."""


class OtherScriptReader(Reader):
    @cached_property
    def _letters(self) -> frozenset[str]:
        if self.script not in _COMMON_CHARACTERS:
            return alphabet(self.language, self.script, with_rare=True).union(STAND_INS.get(self.language, ""))
        blocks = _COMMON_CHARACTERS[self.script]
        chars = (code.to_bytes(2).decode(page, "ignore") for page, low, high in blocks for code in range(low, high + 1))
        return frozenset(char for char in chars if not char.isascii())

    @property
    def margin(self) -> float:
        """Windows's code page for an alphabet is far commoner than the others, and `Äà` is too short to tell."""
        return super().margin if self.script in _COMMON_CHARACTERS else -3

    def signs(self) -> set[str]:
        if self.script == "Jpan":  # In Shift JIS, the kana start with lower bytes.
            return {char for char, byte in MISREAD.items() if byte >= 0xA1 or 0x82 <= byte <= 0x90}
        lowest = 0xA4 if self.script == "Hani" else 0xC0
        return {char for char, byte in MISREAD.items() if byte >= lowest} - set("«»°·×")

    def score(self, misread: str, text: str, page: str) -> int | None:
        good, bad, is_certain, letters = 0, 0, False, set[str]()
        is_alone = not _LATIN_LETTER.search(text)
        for match in _RUN.finditer(text):
            run, start, end = match[0], *match.span()
            others = [char for char in run if char not in self._letters]
            own = len(run) - len(others)
            bad += sum(unicodedata.category(char)[0] in "LM" or "─" <= char <= "▓" for char in others)
            beside = text[start - 1 : start] + text[end : end + 1]
            is_in_latin_word = len(run) == 1 and len(text) == len(misread) and _NO_LOOK_ALIKE.search(beside)
            if is_in_latin_word or _is_misspelt(run):
                bad += own
                continue
            good += own
            if len(run) > 1 or _LATIN_LETTER.search(beside):  # and not a list of letters
                letters.update(run)
            if not is_certain and own >= 2:
                min_bytes = 2 if is_alone else 4 if _LATIN_LETTER.search(beside) else 3
                is_certain = _is_proof(run.encode(page, "ignore"), min_bytes)
        is_certain |= not bad and len(letters) >= _MANY_LETTERS and self.script == "Cyrl"
        if not is_certain or good < _GOOD_FOR_EACH_BAD * bad:
            return None
        # The code pages of an alphabet all give its letters, in another order.
        return good - bad if self.script in _COMMON_CHARACTERS else 0


def _is_misspelt(run: str) -> bool:
    return is_miscased(run) or bool(_IMPOSSIBLE_START.match(run))


def _is_proof(data: bytes, min_bytes: int) -> bool:
    """Whether these bytes are neither part of a Western word, nor a row of symbols or of one letter."""
    seen = data.decode("cp1252", "replace")
    if len(data) < min_bytes or len(set(data)) < 2 or re.fullmatch(r"[\s«»°±·×÷¼½¾¹²³ªº©®¡¿§]+", seen):
        return False
    return bool(re.search("[^A-Za-zÀ-ÿŠšŽžŒœ‘’“”•–—´]|[À-ÿ]{4}", seen)) or not _LATIN_LETTER.search(seen)
