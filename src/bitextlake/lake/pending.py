"""Small slices that the driver makes one after another, committed many at a time."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord

_MOST_SECONDS = 120
_MOST_ROWS = 300_000


class Pending:
    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._slices: dict[str, list[SliceRecord]] = defaultdict(list)
        self._rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        self._since = time.monotonic()

    def add(self, made: SliceRecord, rows: Iterable[Mapping[str, Any]]) -> None:
        """The rows get the slice's key as their partition columns."""
        key = made.columns
        self._slices[made.table].append(made)
        self._rows[made.table] += [{**key, **row} for row in rows]

    def commit_if_due(self) -> None:
        if time.monotonic() - self._since > _MOST_SECONDS or sum(map(len, self._rows.values())) > _MOST_ROWS:
            self.commit()

    def commit(self) -> None:
        lake = self._lake
        if self._slices:
            lake.commit([Change(t, slices, lake.stage_rows(t, self._rows[t])) for t, slices in self._slices.items()])
        self._slices.clear()
        self._rows.clear()
        self._since = time.monotonic()
