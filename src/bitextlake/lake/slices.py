"""A table, its slices with their typed facts, and the targets that steps plan in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from bitextlake.base.keys import Key
from bitextlake.base.schema import schemas
from bitextlake.lake.state import SliceRecord, slice_name


class Facts(BaseModel):
    """What the lake records about a slice, so that it can be planned with and reported on without an engine.

    Lakes hold what earlier releases wrote, so a new field needs a default, and a renamed one a migration.
    """

    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="constants")


K = TypeVar("K", bound=Key)
F = TypeVar("F", bound=Facts)


@dataclass(frozen=True)
class Table(Generic[K, F]):
    """A table of `schemas/`, with the types of its slices' keys and facts."""

    name: str
    key: type[K]
    facts: type[F]

    def __post_init__(self) -> None:
        if list(getattr(self.key, "_fields", ())) != schemas()[self.name].partition_columns:
            raise TypeError(f"The fields of {self.key.__name__} are not the partition columns of {self.name}.")

    def at(self, key: Key) -> str:
        """The name of one slice, as a step lists it among its inputs."""
        return slice_name(self.name, key)

    def under(self, *start_of_key: str) -> str:
        """One name for all the slices whose key starts so, those yet to come included."""
        return f"{self.at(start_of_key)}/"


class Slice(Generic[K, F]):
    """The rows of one table under one key. A stale one keeps its facts, which tell how it was made."""

    def __init__(self, table: Table[K, F], record: SliceRecord) -> None:
        self.table, self.record = table, record
        self.key: K = table.key(*record.key)

    @cached_property
    def facts(self) -> F:
        return self.table.facts.model_validate(self.record.details)

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def fingerprint(self) -> str:
        return self.record.fingerprint

    @property
    def stale(self) -> bool:
        return self.record.stale

    @property
    def has_rows(self) -> bool:
        """A stale slice has none, unless some were spared."""
        return self.record.has_rows

    @property
    def inputs(self) -> dict[str, str | None]:
        """The slices that it was made from, each with the fingerprint that it had then."""
        return self.record.inputs or self.record.made_from

    def with_facts(self, **changes: object) -> "Slice[K, F]":
        """A copy in which those fields of the facts differ, for `save_facts`."""
        facts = self.table.facts.model_validate(dict(self.facts) | changes)
        return Slice(self.table, self.record.model_copy(update={"details": facts.model_dump(mode="json")}))


@dataclass(frozen=True)
class Target(Generic[K, F]):
    """A slice that a step would make. It is due unless the lake has it, made from the same inputs and settings."""

    table: Table[K, F]
    key: K
    inputs: Sequence[str] = ()
    """The slices that decide its rows. The step may read these, and whatever they were made from."""
    settings: Sequence[object] = ()
    """All else that decides its rows, as JSON. It includes a version, which is raised only if the rows would differ."""
    rows: int = 0
    """How many rows it takes to make, by which the session is sized."""
    also_reads: Sequence[str] = ()
    """Slices that only save work, or whose effect is covered by `settings` or `fingerprint`."""
    also_makes: Sequence[str] = ()
    """Further slices that may be output along with it."""
    fingerprint: str | None = None
    """For a slice that is known by its content, and not by its inputs and settings."""
    is_due: bool | None = None
    """For a step that knows better than the fingerprint."""

    @property
    def name(self) -> str:
        return self.table.at(self.key)

    @property
    def columns(self) -> dict[str, str]:
        """Its key, by the names of the table's partition columns."""
        return dict(zip(self.key._fields, self.key, strict=True))  # type: ignore[attr-defined]


AnySlice = Slice[Any, Any]
AnyTarget = Target[Any, Any]
