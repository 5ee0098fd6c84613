"""What XLIFF and PO share. One of their units may hold several pairs, so the driver must parse them."""

from bitextlake.formats.items import EntryReader
from bitextlake.formats.reader import UNFINISHED, NoPairsError, Readable, Reason
from bitextlake.formats.variants import TaggedReader


class LocalisationReader(TaggedReader, EntryReader):
    def require_a_translation(self, file: Readable) -> None:
        """Reads only as far as the first entry that is a pair, or that shows damage."""
        reasons = set()
        with file.open_text() as text:
            for entry in self.entries([text], [file.name]):
                if entry.reason not in (Reason.HEADER, Reason.LANGUAGE, *UNFINISHED):
                    return
                reasons.add(entry.reason)
        if Reason.LANGUAGE in reasons:
            raise self.variants.other_languages(file.name)
        raise NoPairsError(f"{file.name} holds no finished translation.", "no finished translation")
