"""What each slice of the lake was made from. Stored as JSON beside the tables."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.languages import has_language
from bitextlake.base.schema import FORMAT, schemas

STALE = "stale"
"""The fingerprint of a slice whose inputs have changed. Its rows are gone from its table."""

_WITH_LANGUAGE = " with the language "


def slice_name(table: str, key: Key) -> str:
    return "/".join((table, *key))


def slices_with_language(table: str, code: str) -> str:
    """A name for all the slices of a table whose language pair has that language, those yet to come included."""
    return f"{table}{_WITH_LANGUAGE}{code}"


class DataFile(BaseModel):
    """A Parquet file of a slice, as the JSON of the Delta action that adds it."""

    model_config = ConfigDict(frozen=True)

    key: Key
    action: str

    @property
    def path(self) -> str:
        return str(json.loads(self.action)["add"]["path"])

    @property
    def size(self) -> int:
        return int(json.loads(self.action)["add"]["size"])

    @property
    def stats(self) -> str:
        """As JSON. A file in a journal of format 1, or one that another program wrote, may have none."""
        return str(json.loads(self.action)["add"].get("stats") or "{}")

    @property
    def rows(self) -> int:
        return int(json.loads(self.stats).get("numRecords") or 0)


class Slice(BaseModel):
    """The rows of one table under one key.

    `inputs` has the fingerprint that each slice it was made from had then, or None for one that was absent.
    `details` belongs to the job that writes the table.
    """

    table: str
    key: Key
    fingerprint: str
    inputs: dict[str, str | None] = {}
    details: dict[str, Any] = {}

    @classmethod
    def derived(cls, table: str, key: Key, inputs: Iterable["Slice"], *settings: object) -> "Slice":
        """Like `State.plan`, but from slices that may be committed along with it."""
        found: dict[str, str | None] = {made.name: made.fingerprint for made in inputs}
        return cls(table=table, key=key, fingerprint=fingerprint(table, found, settings), inputs=found)

    @property
    def name(self) -> str:
        return slice_name(self.table, self.key)

    @property
    def columns(self) -> dict[str, str]:
        """Its key, by the names of the table's partition columns."""
        return dict(zip(schemas()[self.table].partition_columns, self.key, strict=True))

    @property
    def stale(self) -> bool:
        return self.fingerprint == STALE


class TableCommit(BaseModel):
    """`files` become the content of the slices `keys`. With no keys, they are appended.

    `number` counts our commits to the table. `deletes` are the paths of unused files that go afterwards.
    """

    table: str
    keys: list[Key]
    files: list[DataFile]
    deletes: list[str] = []
    number: int = 0

    def difference(self, present: Iterable[DataFile]) -> tuple[set[DataFile], list[DataFile]]:
        """The files that it removes from a table that has those, and the files that it adds."""
        held = {unquote(file.path): file for file in present}
        wanted = {unquote(file.path): file for file in self.files}
        keys = set(self.keys)
        removed = {file for path, file in held.items() if file.key in keys and path not in wanted}
        return removed, [file for path, file in wanted.items() if path not in held]


class SliceFiles(BaseModel):
    """What a slice holds in its table. `digest` stands for the paths of its files."""

    key: Key
    rows: int
    digest: str


class TableRecord(BaseModel):
    """A Delta table as it was last seen. lake/damage.py says how that is used."""

    id: str | None = None
    version: int = -1
    commits: int = 0
    """The number of our latest commit to it."""
    slices: list[SliceFiles] = []
    damaged: list[Key] = []
    whole_at: int | None = None
    """A version from before the damage, if one is known."""


class KnownFiles(BaseModel):
    """The files outside the lake that it has read or written. All paths are absolute."""

    root: str | None = None
    """Where the lake was when they were recorded."""
    inputs: list[str] = []
    """The files, folders and patterns that commands were given to read."""
    landing_folders: list[str] = []
    """Those of the inputs that are read again and again, with whatever they then hold."""
    outputs: dict[str, list[str]] = {}
    """The SHA-256 of the last few contents that were written to each file."""


class OwedStep(BaseModel):
    """A step that a corpus still needs: the slice that it makes, and the command that runs it alone."""

    result: str
    command: str


class Unfinished(BaseModel):
    """What `command`, a `curate` or a pipeline, has yet to do to a corpus."""

    command: str
    steps: list[OwedStep]


class State(BaseModel):
    """`journal` holds the commits that `slices` already describes, until all of them are made.

    `unfinished` is keyed by the name of a corpus's slice of `pairs`.
    """

    format: int = FORMAT
    generation: int = 0
    slices: dict[str, Slice] = {}
    tables: dict[str, TableRecord] = {}
    journal: list[TableCommit] = []
    files: KnownFiles = KnownFiles()
    unfinished: dict[str, Unfinished] = {}

    def get(self, table: str, key: Key) -> Slice | None:
        return self.slices.get(slice_name(table, key))

    def of_table(self, table: str) -> list[Slice]:
        return sorted((s for s in self.slices.values() if s.table == table), key=lambda s: s.key)

    def damaged_slices(self) -> list[tuple[str, Key]]:
        """By table and key."""
        return [(name, key) for name, record in self.tables.items() for key in record.damaged]

    def fingerprint_of(self, name: str) -> str | None:
        """Of one slice or, for a name that ends in `/`, of all those under it. See also `slices_with_language`."""
        table, _, code = name.partition(_WITH_LANGUAGE)
        if code:
            return fingerprint({s.name: s.fingerprint for s in self.of_table(table) if has_language(s.key[0], code)})
        if name.endswith("/"):
            return fingerprint({n: s.fingerprint for n, s in self.slices.items() if n.startswith(name)})
        return self.slices[name].fingerprint if name in self.slices else None

    def plan(self, table: str, key: Key, inputs: Iterable[str], *settings: object) -> Slice:
        """The slice that a job with those settings would make from the named inputs, as they are now."""
        found = {name: self.fingerprint_of(name) for name in inputs}
        return Slice(table=table, key=key, fingerprint=fingerprint(table, found, settings), inputs=found)

    def holds(self, planned: Slice) -> bool:
        return self.fingerprint_of(planned.name) == planned.fingerprint

    def inputs_changed(self, made: Slice) -> bool:
        return any(self.fingerprint_of(name) != then for name, then in made.inputs.items())

    def mark_stale(self) -> list[Slice]:
        """Marks and returns the slices that were made, directly or not, from something that has changed."""
        marked: list[Slice] = []
        while found := [s for s in self.slices.values() if not s.stale and self.inputs_changed(s)]:
            for outdated in found:
                outdated.fingerprint = STALE
            marked += found
        return marked
