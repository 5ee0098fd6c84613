"""A lake's folder: the state as it was last read, and the files of its tables."""

from collections.abc import Collection
from functools import cached_property

from bitextlake.base.errors import ConflictError
from bitextlake.base.keys import Key
from bitextlake.base.schema import schemas
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location
from bitextlake.lake.state import DataFile, State, slice_name
from bitextlake.lake.state_store import StateStore
from bitextlake.lake.table_files import TableFiles
from bitextlake.lake.table_log import TableLog


class Tables:
    def __init__(self, root: Location) -> None:
        self.root = root
        self.private = root / "_bitextlake"
        self.state = State()
        self.queried: set[Location] = set()
        """The files behind the job's DataFrames. The embedded engine would read a deleted one as empty."""
        self._store = StateStore(self.private)
        self._logs: dict[str, TableLog] = {}

    def with_state(self, state: State) -> "Tables":
        """The same folder, as that state describes it."""
        tables = Tables(self.root)
        tables.state = state
        return tables

    def exists(self) -> bool:
        return self._store.exists()

    @cached_property
    def is_writable(self) -> bool:
        return self.private.is_writable()

    def log(self, name: str) -> TableLog:
        if name not in self._logs:
            self._logs[name] = TableLog(schemas()[name], self.root / name)
        return self._logs[name]

    def table(self, name: str) -> TableFiles:
        return TableFiles(self.log(name))

    def files_to_read(self, name: str, keys: Collection[Key] | None) -> list[DataFile]:
        """Those of some slices, or of the whole table."""
        log = self.log(name)
        has_rows = (keys is None or any(slice_name(name, key) in self.state.slices for key in keys)) and log.exists()
        if not has_rows:
            return []
        log.require_columns()
        files = log.files(keys)
        self.queried.update(map(log.location, files))
        return files

    def require_queried_files(self) -> None:
        """Raises ConflictError if one is gone. Remote files are read by the workers, who notice for themselves."""
        if not all(file.exists() for file in list(self.queried) if isinstance(file, LocalLocation)):
            raise ConflictError("`maintain` or another program removed files that this run was reading.")

    def require_unchanged(self, name: str) -> None:
        """Raises ConflictError if another run has changed that slice since the state was read."""
        latest = self._store.load().state
        if latest.generation > self.state.generation and latest.fingerprint_of(name) != self.state.fingerprint_of(name):
            raise ConflictError(f"Another run changed {name} at the same time.")
