"""Streams each input once, into small files of numbered blocks that any executor can take.

A compressed file cannot be split, and a line's number depends on all that precedes it. So one thread per
input decompresses and counts, in constant memory, and everything else happens in parallel.
"""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import pyarrow as pa

from bitextlake.base.progress import working
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.needs import BlockSample, needed_fixes
from bitextlake.curation.ingest.plan import Reading
from bitextlake.curation.ingest.stream import SourceStream
from bitextlake.engine.batches import Columns, Kernel
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.machine import usable_cores
from bitextlake.engine.pieces import write_pieces
from bitextlake.engine.storage.location import Location
from bitextlake.formats.reader import Block

BLOCKS_PER_FILE = 32
SPOOL_DDL = "reading INT, first_line BIGINT, lines BIGINT, parts ARRAY<BINARY>"
SPOOL_SCHEMA = arrow_schema(SPOOL_DDL)


def spool(readings: Sequence[Reading], folder: Location) -> list[Source]:
    """Returns each reading's source, with its checksums, its number of lines and the fixes that it needs."""
    streams = [SourceStream(reading) for reading in readings]
    stop = threading.Event()

    def progress() -> str:
        total = sum(file.size for reading in readings for file in reading.input.files)
        share = sum(stream.bytes_read for stream in streams) / total
        return f"{sum(stream.lines for stream in streams):,} lines" + (f", {share:.0%}" if share else "")

    with working("reading", progress), ThreadPoolExecutor(usable_cores()) as pool:
        tasks = [pool.submit(_spool, number, stream, folder, stop) for number, stream in enumerate(streams)]
        try:
            for task in as_completed(tasks):
                task.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    finished = zip(streams, tasks, strict=True)
    return [stream.source().model_copy(update={"needed_fixes": task.result()}) for stream, task in finished]


def unspool(batch: pa.RecordBatch) -> Iterator[tuple[int, Block]]:
    """The blocks of a batch, each with the number of its reading."""
    for index in range(batch.num_rows):
        row = batch.slice(index, 1).to_pylist()[0]
        yield row.pop("reading"), Block(**row)


def for_each_block(readings: Sequence[Reading], rows_of: Callable[[Reading, Block], Columns]) -> Kernel:
    def kernel(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        return (rows_of(readings[number], block) for batch in batches for number, block in unspool(batch))

    return kernel


def _spool(number: int, stream: SourceStream, folder: Location, stop: threading.Event) -> dict[str, list[str]]:
    sample = BlockSample()
    blocks = map(sample.offer, itertools.takewhile(lambda _: not stop.is_set(), stream.blocks()))
    rows = (pa.Table.from_pylist([{"reading": number, **vars(block)}], SPOOL_SCHEMA) for block in blocks)
    write_pieces(folder, f"{number:06d}", rows, BLOCKS_PER_FILE)
    return needed_fixes(stream.reading.input, sample.blocks)
