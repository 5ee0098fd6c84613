"""One pass over a source's files."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.delta import parquet_streams
from bitextlake.curation.ingest.plan import Reading, record
from bitextlake.curation.ingest.rows import check_usable, count_rejects
from bitextlake.engine.storage.content import content_of
from bitextlake.formats.compression import Checksummed, naming_damage, text_stream
from bitextlake.formats.reader import Block


class SourceStream:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._summed: list[Checksummed] = []
        self.lines = 0

    @property
    def bytes_read(self) -> int:
        return sum(stream.count for stream in self._summed)

    def blocks(self) -> Iterator[Block]:
        """Fails at the end if a file changed meanwhile, or if a source of one block is unusable."""
        reading, limit, count = self.reading, self.reading.input.settings.limit, 0
        with ExitStack() as stack, naming_damage(" or ".join(reading.names)):
            for count, block in enumerate(reading.input.reader.blocks(self._open(stack), reading.names), 1):  # noqa: B007
                self.lines = min(self.lines + block.lines, limit or self.lines + block.lines)
                yield block
                if self.lines == limit:
                    break
        for file in reading.input.files:
            if content_of(file.location).stat() != file.stat:
                raise UserError(f"{file.name} changed while it was being read. Run again when it is complete.")
        if count <= 1:  # This spares a small bad file the wait for Spark.
            check_usable(reading, self.lines, count_rejects(reading, block) if count else {})

    def source(self) -> Source:
        """The record of a source that has been read."""
        reading, files = self.reading, self.reading.input.files
        if reading.input.settings.limit:  # A trial does not read on, just for a checksum.
            digests = [f"stamp:{file.stat.stamp}" for file in files]
        elif self._summed and not any(file.member for file in files):
            digests = [stream.hash.hexdigest() for stream in self._summed]
        else:
            digests = [file.digest for file in files]
        records = list(map(record, files, reading.names, digests))
        return Source(ordinal=reading.ordinal, files=records, settings=reading.input.settings, lines=self.lines)

    def _open(self, stack: ExitStack) -> Any:
        source = self.reading.input
        if source.files[0].is_table:
            return parquet_streams(source.files[0].location)
        if source.reader.random_access:
            return [stack.enter_context(source.files[0].open())]
        self._summed = [Checksummed(stack.enter_context(file.open())) for file in source.files]
        return [
            text_stream(raw, file.name, file.encoding) for raw, file in zip(self._summed, source.files, strict=True)
        ]
