"""For formats that are not lines of bytes: blocks that hold Arrow values, and records made one by one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from bitextlake.formats.lines import BLOCK_BYTES
from bitextlake.formats.reader import Block, Faults, Reason, Records
from bitextlake.formats.scores import parse_scores


def pack(first_line: int, batch: pa.RecordBatch) -> Block:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return Block(first_line, batch.num_rows, [sink.getvalue().to_pybytes()])


def unpack(block: Block) -> pa.RecordBatch:
    return pa.ipc.open_stream(block.parts[0]).read_next_batch()


def item_blocks(items: Iterable[Any], kind: pa.DataType, size: Callable[[Any], int]) -> Iterator[Block]:
    """Blocks with the items as their only column."""
    held, weight, done = [], 0, 0
    for item in items:
        held.append(item)
        weight += size(item) + 8
        if weight >= BLOCK_BYTES:
            yield pack(done + 1, pa.record_batch({"item": pa.array(held, kind)}))
            held, weight, done = [], 0, done + len(held)
    if held:
        yield pack(done + 1, pa.record_batch({"item": pa.array(held, kind)}))


class Record(NamedTuple):
    src: str
    tgt: str
    score: str
    meta: Mapping[str, str]


def collect(parsed: Iterable[Record | Reason], raw: pa.Array) -> Records:
    faults, records = Faults(len(raw)), []
    for index, record in enumerate(parsed):
        if isinstance(record, Reason):
            faults.reasons[index], record = record, Record("", "", "", {})
        records.append(record)
    src, tgt, scores = (pa.array([record[field] for record in records], pa.string()) for field in range(3))
    meta = pa.array([record.meta or None for record in records], pa.map_(pa.string(), pa.string()))
    return Records(src, tgt, raw, faults, parse_scores(scores, faults), meta)
