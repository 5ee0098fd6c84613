"""What each slice of the lake was made from. Stored as JSON beside the tables."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.languages import has_language
from bitextlake.base.schema import FORMAT, schemas

STALE = "stale"
"""The fingerprint of a slice whose inputs have changed. Its rows are gone from its table, unless spared."""

_REMEMBERED_CONTENTS = 4
"""A content is recorded before its file is in place, so after a kill the file may still hold an earlier one."""
_WITH_LANGUAGE = " with the language "
_KEEPS_NAN = ConfigDict(ser_json_inf_nan="constants")


def slice_name(table: str, key: Key) -> str:
    return "/".join((table, *key))


def slices_with_language(table: str, code: str) -> str:
    """A name for all the slices of a table whose language pair has that language, those yet to come included."""
    return f"{table}{_WITH_LANGUAGE}{code}"


@dataclass(frozen=True, slots=True)
class DataFile:
    """A Parquet file of a slice, as the table's log has it."""

    key: Key
    path: str
    size: int
    rows: int
    stats: str
    """As JSON. One that another program wrote may have none, and then counts no rows."""

    def range_of(self, column: str) -> tuple[float, float]:
        """The least and the greatest value of a column of numbers. It has no bounds where those were not recorded."""
        stats = json.loads(self.stats or "{}")
        least, most = ((stats.get(name) or {}).get(column) for name in ("minValues", "maxValues"))
        return (-inf, inf) if least is None or most is None else (least, most)


def file_stats(rows: int, ranges: Mapping[str, tuple[int, int]]) -> str:
    """For `DataFile.stats`. `ranges` has the least and the greatest value of some columns, which have no null."""
    least, most = ({column: ends[at] for column, ends in ranges.items()} for at in (0, 1))
    return json.dumps(
        {"numRecords": rows, "minValues": least, "maxValues": most, "nullCount": dict.fromkeys(ranges, 0)}
    )


class Spared(BaseModel):
    """Some rows of a stale slice are still right, while the slice `source` has that fingerprint."""

    fingerprint: str
    """The one that the slice had before it went stale."""
    source: str
    source_fingerprint: str


class SliceRecord(BaseModel):
    """The rows of one table under one key.

    `inputs` has the fingerprint that each slice it was made from had then, or None for one that was absent.
    A slice that never goes stale has those in `made_from` instead. `details` are its `Facts`, as JSON.
    """

    model_config = _KEEPS_NAN

    table: str
    key: Key
    fingerprint: str
    inputs: dict[str, str | None] = {}
    made_from: dict[str, str | None] = {}
    details: dict[str, Any] = {}
    spared: Spared | None = None

    @property
    def name(self) -> str:
        return slice_name(self.table, self.key)

    @property
    def columns(self) -> dict[str, str]:
        """Its key, by the names of the table's partition columns."""
        return dict(zip(schemas()[self.table].partition_columns, self.key, strict=True))

    def has(self, columns: Mapping[str, str]) -> bool:
        """Whether its key has all those columns, with those values."""
        return columns.items() <= self.columns.items()

    @property
    def stale(self) -> bool:
        return self.fingerprint == STALE

    @property
    def has_rows(self) -> bool:
        return not self.stale or self.spared is not None


class TableCommit(BaseModel):
    """`files` become the content of the slices `keys`. With no keys, they are appended.

    `number` counts our commits to the table. `deletes` are the paths of unused files that go afterwards.
    """

    table: str
    keys: list[Key]
    files: list[DataFile]
    deletes: list[str] = []
    number: int = 0
    metadata: dict[str, Any] | None = None
    """Delta's `metaData` action, if the table gets other columns along with these files."""

    def difference(self, present: Iterable[DataFile]) -> tuple[set[DataFile], list[DataFile]]:
        """The files that it removes from a table that has those, and the files that it adds."""
        held = {unquote(file.path): file for file in present}
        wanted = {unquote(file.path): file for file in self.files}
        keys = set(self.keys)
        removed = {file for path, file in held.items() if file.key in keys and path not in wanted}
        return removed, [file for path, file in wanted.items() if path not in held]


@dataclass(frozen=True, slots=True)
class SliceFiles:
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
    handouts: dict[str, dict[str, str]] = {}
    """By the name of a slice, the SHA-256 of each sheet that people were given to fill in for it."""

    def note_outputs(self, digests: Mapping[str, str]) -> None:
        for path, digest in digests.items():
            earlier = [each for each in self.outputs.get(path, []) if each != digest]
            self.outputs[path] = [digest, *earlier][:_REMEMBERED_CONTENTS]


class OwedStep(BaseModel):
    """A step that a corpus still needs: the slice that it makes, and the command that runs it alone."""

    result: str
    command: str


class Unfinished(BaseModel):
    """What `command`, a `curate` or a pipeline, has yet to do to a corpus."""

    command: str
    steps: list[OwedStep]


Settings = dict[str, bool | int | float | str | list[str] | dict[str, str]]
"""The values of some of a command's options, by their names."""


class State(BaseModel):
    """`journal` holds the commits that `slices` already describes, until all of them are made.

    `unfinished` and `settings` are keyed by the name of a corpus's slice of `pairs`.
    """

    model_config = _KEEPS_NAN

    format: int = FORMAT
    generation: int = 0
    slices: dict[str, SliceRecord] = {}
    tables: dict[str, TableRecord] = {}
    journal: list[TableCommit] = []
    to_rewrite: list[str] = []
    """The tables whose rows still wait for a migration."""
    columns: str = ""
    """The fingerprint of the schemas whose columns the tables were last given."""
    files: KnownFiles = KnownFiles()
    unfinished: dict[str, Unfinished] = {}
    settings: dict[str, dict[str, Settings]] = {}
    """The options that hold for each corpus, by the command that takes them."""

    def fork(self) -> "State":
        """A copy that can be changed. The records of slices are shared, since they are replaced and never changed."""
        copy = State.model_validate_json(self.model_dump_json(exclude={"slices", "tables"}))
        copy.slices = dict(self.slices)
        copy.tables = {name: record.model_copy() for name, record in self.tables.items()}
        return copy

    def put(self, records: Iterable[SliceRecord]) -> None:
        """All changes to `slices` go through here or `drop`."""
        for record in records:
            if self.fingerprint_of(name := record.name) != record.fingerprint:
                self.files.handouts.pop(name, None)
            self.slices[name] = record
        self._forget_groups()

    def drop(self, names: Iterable[str]) -> list[tuple[str, Key]]:
        """Returns the table and the key of each slice that was there."""
        gone = [record for name in names if (record := self.slices.pop(name, None))]
        for record in gone:
            self.files.handouts.pop(record.name, None)
        self._forget_groups()
        return [(record.table, record.key) for record in gone]

    def members(self, name: str) -> list[SliceRecord]:
        """The slices that a name stands for, by key. See `Table.under` and `slices_with_language`."""
        table, _, code = name.partition(_WITH_LANGUAGE)
        if code:
            return [each for each in self.members(f"{table}/") if has_language(each.columns["lang_pair"], code)]
        if name.endswith("/"):
            return self._groups.get(name, [])
        return [self.slices[name]] if name in self.slices else []

    def lineage(self, names: Iterable[str]) -> set[str]:
        """Those slices, and all whose change would make one of them stale."""
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += [each for record in self.members(name) for each in (record.name, *record.inputs)]
        return found

    @cached_property
    def _groups(self) -> dict[str, list[SliceRecord]]:
        groups = defaultdict(list)
        for record in sorted(self.slices.values(), key=lambda record: record.key):
            name = f"{record.table}/"
            for part in record.key:
                groups[name].append(record)
                name += f"{part}/"
        return groups

    @cached_property
    def _group_fingerprints(self) -> dict[str, str]:
        return {}

    def _forget_groups(self) -> None:
        for cache in ("_groups", "_group_fingerprints"):
            self.__dict__.pop(cache, None)

    def damaged_slices(self) -> list[tuple[str, Key]]:
        """By table and key."""
        return [(name, key) for name, record in self.tables.items() for key in record.damaged]

    def fingerprint_of(self, name: str) -> str | None:
        """None for a slice that is absent."""
        if not name.endswith("/") and _WITH_LANGUAGE not in name:
            return self.slices[name].fingerprint if name in self.slices else None
        if name not in self._group_fingerprints:
            self._group_fingerprints[name] = fingerprint({each.name: each.fingerprint for each in self.members(name)})
        return self._group_fingerprints[name]

    def inputs_changed(self, made: SliceRecord) -> bool:
        return any(self.fingerprint_of(name) != then for name, then in made.inputs.items())

    def mark_stale(self) -> list[SliceRecord]:
        """Marks and returns the slices whose rows were made, directly or not, from something that has changed."""
        marked: list[SliceRecord] = []
        while found := list(filter(self._has_wrong_rows, self.slices.values())):
            self.put(record.model_copy(update={"fingerprint": STALE, "spared": None}) for record in found)
            marked += found
        return marked

    def _has_wrong_rows(self, record: SliceRecord) -> bool:
        if record.spared:
            return self.fingerprint_of(record.spared.source) != record.spared.source_fingerprint
        return not record.stale and self.inputs_changed(record)
