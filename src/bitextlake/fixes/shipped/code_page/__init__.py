"""Text in one of its language's code pages that was read as Latin-1 or Windows-1252."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product

from bitextlake.fixes.fix import Fix
from bitextlake.fixes.shipped.code_page.latin import LatinReader
from bitextlake.fixes.shipped.code_page.other_scripts import OtherScriptReader
from bitextlake.fixes.shipped.code_page.pages import code_pages
from bitextlake.fixes.shipped.code_page.reader import is_misread_utf8, is_western


class CodePage(Fix):
    name, place, reads_raw_text = "code_page", 10, True
    meaning = "Restores text in one of the language's usual code pages that was read as Latin-1 or Windows-1252."

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._readers = [
            (LatinReader if script == "Latn" else OtherScriptReader)(language, script, pages)
            for script, pages in code_pages(language).items()
        ]
        self._signs = {sign for reader in self._readers for sign in reader.signs()}

    def signs(self) -> set[str]:
        return self._signs

    def other_readings(self, text: str) -> Iterator[str]:
        for page, western in product(chain(*code_pages(self.language).values()), ("latin-1", "cp1252")):
            for written, read in ((page, western), (western, page)):
                with suppress(UnicodeError):
                    yield text.encode(written).decode(read)

    def repair(self, text: str) -> str:
        if self._signs.isdisjoint(text) or not is_western(text) or is_misread_utf8(text):
            return text
        return next(filter(None, (reader.restored(text) for reader in self._readers)), text)
