"""Misread text in Latin letters, where `è` may be a damaged `č` or belong to `Genève`.

A word proves damage if it has a character in a place where Western words do not, and the code page gives a letter of
the language for it.
"""

import re
from functools import cached_property

from bitextlake.fixes.shipped.code_page.pages import STAND_INS
from bitextlake.fixes.shipped.code_page.reader import MISREAD, Reader, is_miscased
from bitextlake.fixes.shipped.code_page.western import could_be_western, is_likelier_foreign
from bitextlake.text.alphabets import alphabet

_WORD = re.compile(r"[^\W\d_]+")
_PIECE_OF_UTF8 = re.compile("[a-z][ÂÃÄÅ]|â€")
"""It shows in text of which only a part is misread UTF-8, or that has lost bytes."""
_MISREAD_QUOTE = re.compile(r"¥(?=[^\W\d_]{2})|(?<=[a-z][.!?])[µ¡](?!\w)")
"""ISO 8859-13 and -16 have their quotation marks there."""
_NEVER_WRITTEN = re.compile("ľ[eií]|[ŕĺ](?:$|[aeiouy])|(?:^|[aeiouy])[ŕĺ]|(?<![bdfmnptv])ě")
_FOOTNOTE = re.compile(r"(?<=[a-z]{3})[¹³](?!\w)")
_SIGN_BY_ITSELF = re.compile("[©®«»±¹³¼¾µ£¥]+|.*®")


class LatinReader(Reader):
    @cached_property
    def _letters(self) -> frozenset[str]:
        return alphabet(self.language, "Latn").union(STAND_INS.get(self.language, ""))

    def signs(self) -> set[str]:
        return {
            char
            for char, byte in MISREAD.items()
            for page in self.pages
            if char not in self._letters and bytes([byte]).decode(page, "ignore") in self._letters
        } | {
            char for char in "¥µ¡" for page in self.pages if char.encode("latin-1").decode(page, "ignore") in ("„", "”")
        }

    def restored(self, misread: str) -> str | None:
        """A line in a wrong language must stay so, or else it could pass for the language of its side."""
        text = None if _has_only_footnotes(misread) else super().restored(misread)
        return None if text and is_likelier_foreign(misread, text, self.locale) else text

    def score(self, misread: str, text: str, page: str) -> int | None:
        """The letters that it restores, less those that it makes of something else."""
        if _PIECE_OF_UTF8.search(misread):
            return None
        spoilt = likely_words = foreign_words = 0
        restored = sure_words = sum(text[match.start()] in "„”" for match in _MISREAD_QUOTE.finditer(misread))
        if "«" in misread and "Ť" in text:  # `«` and `»` are then quotation marks, and no `Ť` and `ť`.
            return None
        for match in _WORD.finditer(text):
            word, seen = match[0], misread[match.start() : match.end()]
            if word.isascii():
                continue
            changed = [at for at, (old, new) in enumerate(zip(seen, word, strict=True)) if old != new]
            if not self._is_own(word, seen):
                foreign_words += 1
                spoilt += len(changed) + word.endswith("µ")  # the closing quotation mark of ISO 8859-16
            elif changed:
                restored += len(changed)
                if sure_words or not could_be_western(seen, changed, as_name=True):
                    sure_words += 1
                elif seen.islower() and not could_be_western(seen, changed, as_name=False):
                    likely_words += 1
        is_certain = sure_words or likely_words > foreign_words
        return restored - spoilt if is_certain and restored >= spoilt else None

    def _is_own(self, word: str, seen: str) -> bool:
        if _SIGN_BY_ITSELF.fullmatch(seen) or _NEVER_WRITTEN.search(word.lower()):
            return False
        if is_miscased(word) and not is_miscased(seen):
            return False
        return all(char.isascii() or char in self._letters for char in word)


def _has_only_footnotes(text: str) -> bool:
    """`¹` and `³` are also misreadings of `ą`, `š` and `ł`. A footnote's number comes once."""
    marks = _FOOTNOTE.findall(text)
    return len(marks) == len(set(marks)) and _FOOTNOTE.sub("", text).isascii()
