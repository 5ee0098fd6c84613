"""Finds the few rows of Parquet files that have a certain number in a column, without a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq

from bitextlake.engine.pieces import Piece, deal_out
from bitextlake.engine.session import core_count, on_executors

MOST_ROWS = 1000


class Found(NamedTuple):
    """`rows` stops at `MOST_ROWS`, and `total` counts them all."""

    rows: list[dict[str, Any]]
    total: int


def look_up(files: Sequence[Piece], column: str, value: int) -> Found:
    tasks = deal_out(files, core_count()) if files else []
    results = on_executors(lambda pieces: [_search(piece, column, value) for piece in pieces], tasks)
    parts = [each for result in results for each in result]
    return Found([row for each in parts for row in each.rows][:MOST_ROWS], sum(each.total for each in parts))


def _search(piece: Piece, column: str, value: int) -> Found:
    rows: list[dict[str, Any]] = []
    total = 0
    with piece.opened() as (file, groups):
        for group in groups:
            if not _may_hold(file.metadata.row_group(group), column, value):
                continue
            numbers = file.read_row_group(group, [column], use_threads=False)[column]
            places = np.flatnonzero(np.concatenate([np.from_dlpack(chunk) for chunk in numbers.chunks]) == value)
            total += len(places)
            if wanted := places[: MOST_ROWS - len(rows)].tolist():
                whole = file.read_row_group(group, use_threads=False)
                for place in wanted:
                    [row] = whole.slice(place, 1).to_pylist(maps_as_pydicts="strict")
                    row = {**piece.constants, **row}
                    rows.append({name: row.get(name) for name in piece.table.names} if piece.table else row)
    return Found(rows, total)


def _may_hold(group: pq.RowGroupMetaData, column: str, value: int) -> bool:
    chunks = map(group.column, range(group.num_columns))
    ranges = next(chunk.statistics for chunk in chunks if chunk.path_in_schema == column)
    return bool(group.num_rows) and not (ranges and ranges.has_min_max and not ranges.min <= value <= ranges.max)
