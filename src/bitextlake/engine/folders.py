"""A folder of files as rows, so that a task can get it and give it back along with other rows."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.engine.batches import Columns
from bitextlake.engine.pieces import stream
from bitextlake.engine.saved import saved_pieces
from bitextlake.engine.storage.location import Location

DDL = "name STRING, position BIGINT, data BINARY"

# Spark reads 4,096 rows at a time, whatever their size.
_ROW_BYTES = 2**14
_BATCH_ROWS = 512


def pack(folder: Path) -> Iterator[Columns]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            for first in range(0, path.stat().st_size // _ROW_BYTES + 1, _BATCH_ROWS):
                block = file.read(_ROW_BYTES * _BATCH_ROWS)
                data = [block[at : at + _ROW_BYTES] for at in range(0, len(block) or 1, _ROW_BYTES)]
                name = path.relative_to(folder).as_posix()
                yield {"name": [name] * len(data), "position": list(range(first, first + len(data))), "data": data}


def unpack(batches: Iterable[pa.RecordBatch], folder: Location) -> None:
    """The rows must be in the order of name and position."""
    rows = (row for batch in batches for row in zip(batch["name"].to_pylist(), batch["data"].to_pylist(), strict=True))
    for name, parts in itertools.groupby(rows, lambda row: row[0]):
        with (folder / name).create() as file:
            for _, data in parts:
                file.write(data)


def stored_files(stored: Location, prefix: str) -> Iterator[pa.RecordBatch]:
    """On the driver: the rows of a packed folder that one task saved, for the names that start so, less that start."""
    for batch in stream(saved_pieces(stored)):
        batch = batch.filter(pc.starts_with(batch["name"], prefix))
        yield batch.set_column(0, "name", pc.utf8_slice_codeunits(batch["name"], len(prefix)))
