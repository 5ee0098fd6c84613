"""Streams each input once, into small files of numbered blocks that any executor can take.

A compressed file cannot be split, and a line's number depends on all that precedes it. So one thread per
input decompresses and counts, in constant memory, and everything else happens in parallel.
"""

import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.parquet as pq

from bitextlake.errors import UserError
from bitextlake.formats.compression import Checksummed, decompressed, naming_damage
from bitextlake.formats.reader import Block
from bitextlake.ingest.plan import Reading, record
from bitextlake.ingest.rows import check_usable, count_rejects
from bitextlake.lake.corpora import Source
from bitextlake.progress import working
from bitextlake.storage.location import Location

BLOCKS_PER_FILE = 32
SPOOL_DDL = "reading INT, first_line BIGINT, lines BIGINT, parts ARRAY<BINARY>"

_SCHEMA = pa.schema(
    {"reading": pa.int32(), "first_line": pa.int64(), "lines": pa.int64(), "parts": pa.list_(pa.binary())}
)
_PLAIN = {"use_dictionary": False, "write_statistics": False}


def spool(readings: Sequence[Reading], folder: Location) -> list[Source]:
    """Returns each reading's source, with its checksums and number of lines."""
    total = sum(file.stat.size for reading in readings for file in reading.input.files)
    streams: list[Checksummed] = []
    stop = threading.Event()

    def progress() -> str:
        return f"{sum(stream.count for stream in streams) / total:.0%} of {total / 1e6:,.0f} MB"

    with working("reading", progress), ThreadPoolExecutor(os.cpu_count()) as pool:
        tasks = [pool.submit(_spool, number, one, folder, streams, stop) for number, one in enumerate(readings)]
        try:
            for task in as_completed(tasks):
                task.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [task.result() for task in tasks]


def unspool(batch: pa.RecordBatch) -> Iterator[tuple[int, Block]]:
    """The blocks of a batch, each with the number of its reading."""
    for index in range(batch.num_rows):
        row = batch.slice(index, 1).to_pylist()[0]
        yield row.pop("reading"), Block(**row)


def _spool(number: int, reading: Reading, folder: Location, opened: list[Checksummed], stop: threading.Event) -> Source:
    files, count = reading.input.files, 0
    with ExitStack() as stack, naming_damage(" or ".join(reading.names)):
        streams = [Checksummed(stack.enter_context(file.location.open())) for file in files]
        opened.extend(streams)
        blocks = reading.input.reader.blocks([decompressed(stream) for stream in streams], reading.names)
        blocks = itertools.takewhile(lambda _: not stop.is_set(), blocks)
        for first in blocks:
            target = folder / f"{number}-{first.first_line}.parquet"
            with target.create() as sink, pq.ParquetWriter(sink, _SCHEMA, **_PLAIN) as writer:
                for block in itertools.chain([first], itertools.islice(blocks, BLOCKS_PER_FILE - 1)):
                    writer.write_table(pa.Table.from_pylist([{"reading": number, **vars(block)}], _SCHEMA))
                    count += block.lines
    for file in files:
        if file.location.stat() != file.stat:
            raise UserError(f"{file.name} changed while it was being read. Run again when it is complete.")
    if count and count == block.lines:  # A file of one block can be judged before Spark starts.
        check_usable(reading, count, count_rejects(reading, block))
    records = map(record, files, reading.names, (stream.hash.hexdigest() for stream in streams))
    return Source(ordinal=reading.ordinal, files=list(records), settings=reading.input.settings, lines=count)
