"""What XLIFF and PO share. One of their units may hold several pairs, so the driver must parse them."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from bitextlake.formats.compression import transcoded
from bitextlake.formats.items import Entry, EntryReader
from bitextlake.formats.plain import open_text
from bitextlake.formats.reader import UNFINISHED, NoPairsError, Readable, Reason
from bitextlake.formats.variants import TaggedReader


class LocalisationReader(TaggedReader, EntryReader):
    @abstractmethod
    def entries_in(self, text: BinaryIO, name: str) -> Iterator[Entry]:
        """`text` is in UTF-8."""

    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]:
        return self.entries_in(transcoded(streams[0], self.encoding, names[0]), names[0])

    def require_a_translation(self, file: Readable) -> None:
        """Reads only as far as the first entry that is a pair, or that shows damage."""
        reasons = set()
        with open_text(file) as text:
            for entry in self.entries([text], [file.name]):
                if entry.reason not in (Reason.HEADER, Reason.LANGUAGE, *UNFINISHED):
                    return
                reasons.add(entry.reason)
        if Reason.LANGUAGE in reasons:
            raise self.variants.other_languages(file.name)
        raise NoPairsError(f"{file.name} holds no finished translation.", "no finished translation")
