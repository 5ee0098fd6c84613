"""Long work in rounds, whose results outlive the driver until the job commits."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from pydantic import BaseModel, Field
from pyspark.sql import DataFrame

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.progress import note, working
from bitextlake.engine.pieces import Piece
from bitextlake.engine.rows import read_parquet
from bitextlake.engine.saved import save_rows, saved_pieces
from bitextlake.engine.storage.location import Location
from bitextlake.lake.tables import Tables

ROUND_SECONDS = 180
"""About the most work that a kill can cost."""

_MOST_GROWTH = 6
_RECORD = "done.json"


class _Record(BaseModel):
    reached: int = 0
    parts: list[str] = []
    saved_at: float = Field(default_factory=time.time)


class Rounds:
    def __init__(self, folder: Location) -> None:
        self.folder, self._file = folder, folder / _RECORD

    def run(self, total: int, unit: str, least: int, rows_of: Callable[[int, int], DataFrame], ddl: str) -> DataFrame:
        """All that `rows_of` gives for consecutive ranges from 0 to `total`. None has under `least` items."""

        def save(start: int, end: int, folder: Location) -> None:
            save_rows(rows_of(start, end), folder, is_temporary=True)

        return read_parquet(self.run_saving(total, unit, least, save), ddl)

    def run_saving(self, total: int, unit: str, least: int, save: Callable[[int, int, Location], None]) -> list[Piece]:
        """The same as files, for work that saves the rows of each range in the folder that it is given."""
        record = self._record()
        if record.reached:
            note(f"Resuming after {record.reached:,} of {total:,} {unit}.")
        size = least
        while record.reached < total:
            began, end = time.monotonic(), min(record.reached + size, total)
            with working(f"{unit} {record.reached + 1:,} to {end:,} of {total:,}"):
                save(record.reached, end, self.folder / (part := uuid.uuid4().hex))
                record = self._save(_Record(reached=end, parts=[*record.parts, part]))
            size = max(least, int(size * min(ROUND_SECONDS / (time.monotonic() - began), _MOST_GROWTH)))
        return [file for part in record.parts for file in saved_pieces(self.folder / part)]

    def latest(self) -> Location | None:
        """For work in which each round continues from the rows of the last one: the folder that holds those."""
        return next((self.folder / part for part in self._record().parts), None)

    def advance(self, rows: DataFrame) -> Location:
        """Computes the rows, which then take the place of the last round's."""
        before, part = self.latest(), uuid.uuid4().hex
        save_rows(rows, self.folder / part, is_temporary=True)
        self._save(_Record(parts=[part]))
        if before:
            before.delete()
        return self.folder / part

    def _record(self) -> _Record:
        return _Record.model_validate_json(self._file.read_bytes()) if self._file.exists() else self._save(_Record())

    def _save(self, record: _Record) -> _Record:
        self._file.write_bytes(record.model_dump_json().encode())
        return record


@contextmanager
def resumable(lake: Tables, name: str, work: str, keep: bool = False) -> Iterator[Rounds]:
    """The rounds toward a slice, which are deleted only if the block ends well. A second run waits for the first."""
    folder = lake.private / "unfinished" / fingerprint(name, work)
    with ExitStack() as stack:
        with working("waiting for another run"):
            stack.enter_context((lake.private / "locks" / fingerprint(name)).lock())
        lake.require_unchanged(name)
        yield Rounds(folder)
        if not keep:
            folder.delete()


def remove_old_rounds(lake: Tables, seconds: float) -> int:
    """Removes the work of runs that nobody has resumed for so long. Returns how many there were."""
    files = [folder / _RECORD for folder in (lake.private / "unfinished").children()]
    # A run under way saves more often than this.
    limit = time.time() - max(seconds, 20 * ROUND_SECONDS)
    old = [file for file in files if file.exists() and _Record.model_validate_json(file.read_bytes()).saved_at < limit]
    for file in old:
        file.parent.delete()
    return len(old)
