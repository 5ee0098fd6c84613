"""For formats that are not lines of bytes: blocks that hold Arrow values, and records made one by one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from bitextlake.formats.lines import BLOCK_BYTES, MAX_LINE_BYTES
from bitextlake.formats.reader import Block, Faults, Reader, Reason, Records
from bitextlake.formats.scores import parse_scores

_META = pa.map_(pa.string(), pa.string())
_ENTRY = pa.struct(
    {"raw": pa.binary(), "src": pa.string(), "tgt": pa.string(), "meta": _META, "reason": pa.int8(), "file": pa.int8()}
)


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


def row_blocks(rows: Iterable[Sequence[bytes]]) -> Iterator[Block]:
    return item_blocks(rows, pa.list_(pa.binary()), lambda row: sum(map(len, row)) + len(row))


class Entry(NamedTuple):
    """A pair or, with a `reason`, a reject. `raw` is for `rejects`, and `file` is the one that has the fault."""

    raw: bytes
    src: str = ""
    tgt: str = ""
    meta: Mapping[str, str] | None = None
    reason: Reason = Reason.NONE
    file: int = 0


class EntryReader(Reader):
    """For a format that the driver must parse in order to number its pairs. It is the simplest kind to write."""

    @abstractmethod
    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]: ...

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        entries = (entry._replace(raw=entry.raw[:MAX_LINE_BYTES]) for entry in self.entries(streams, names))
        return item_blocks(entries, _ENTRY, lambda entry: len(entry.raw) + len(entry.src) + len(entry.tgt))

    def parse(self, block: Block) -> Records:
        faults = Faults(block.lines)
        raw, src, tgt, meta, faults.reasons[:], faults.files[:] = unpack(block)["item"].flatten()
        return Records(src, tgt, raw, faults, None, meta)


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
    meta = pa.array([record.meta or None for record in records], _META)
    return Records(src, tgt, raw, faults, parse_scores(scores, faults), meta)
