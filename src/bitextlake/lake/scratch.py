"""Room for a job's intermediate results, which the driver and all executors can reach."""

import itertools
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bitextlake.base.errors import UserError
from bitextlake.engine.base import Order
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.pieces import Piece, pieces_in
from bitextlake.engine.reading import read_parquet
from bitextlake.engine.session import cancel_tasks, engine
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.location import Location
from bitextlake.engine.writing import Target, write_frame, write_in_order
from bitextlake.lake.lake import Lake

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

SCRATCH_VARIABLE = "BITEXTLAKE_SCRATCH"


class Scratch:
    def __init__(self, folder: Location, queried: set[Location]) -> None:
        self._folder, self._queried = folder, queried
        self._numbers = itertools.count()

    def folder(self) -> Location:
        """A name that nothing uses yet."""
        return self._folder / str(next(self._numbers))

    def checkpoint(self, rows: "DataFrame") -> tuple["DataFrame", int]:
        """The same rows with their lineage cut, and their number. They survive the loss of an executor."""
        ddl = ddl_of(rows)
        files = write_frame(rows, Target(self.folder(), ddl, is_temporary=True))
        self._queried.update(file.piece.location for file in files)
        return read_parquet([file.piece for file in files], ddl), sum(file.rows for file in files)

    def write_in_order(self, rows: "DataFrame", part: "Column", count: int, order: Order) -> tuple[list[Piece], int]:
        """Files that hold the rows by `part`, from 0 to below `count`, and then in that order. Also counts the rows."""
        files = write_in_order(rows, part, count, order, Target(self.folder(), ddl_of(rows), is_temporary=True))
        return [file.piece for file in files], sum(file.rows for file in files)


def read_folder(folder: Location, ddl: str) -> "DataFrame":
    """The rows of the Parquet files that the driver has written into a scratch folder."""
    return read_parquet(pieces_in(folder), ddl)


@contextmanager
def scratch_space(lake: Lake) -> Iterator[Scratch]:
    name = f"{int(time.time())}-{uuid.uuid4().hex}"
    folder = lake.private / "scratch" / name if lake.is_writable else _outside_the_lake(f"bitextlake-{name}")
    try:
        yield Scratch(folder, lake.queried)
        lake.require_queried_files()
    except KeyboardInterrupt:
        cancel_tasks()
        raise
    finally:
        lake.queried -= {file for file in list(lake.queried) if folder.contains(file)}
        folder.delete()


def _outside_the_lake(name: str) -> Location:
    if chosen := os.environ.get(SCRATCH_VARIABLE):
        return locate(chosen) / name
    if not engine().is_local:
        raise UserError(
            f"The lake is read-only. Set {SCRATCH_VARIABLE} to a folder or URI for temporary files, which the driver "
            "and the executors can all write to."
        )
    return locate(tempfile.mkdtemp(prefix=name))


def remove_old_scratch(lake: Lake, seconds: float) -> int:
    """Removes what killed runs left, going by the time in each folder's name. Returns how many there were."""
    folders = (lake.private / "scratch").children()
    old = [folder for folder in folders if folder.name < str(int(time.time() - seconds))]
    for folder in old:
        folder.delete()
    return len(old)
