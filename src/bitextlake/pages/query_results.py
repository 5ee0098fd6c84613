"""Prints the rows of a query. The formats for programs stream, a partition at a time."""

import csv
import json
from collections.abc import Callable
from typing import Any, TextIO

from pyspark.sql import DataFrame, Row

from bitextlake.base.display import aligned, printable
from bitextlake.base.errors import UserError
from bitextlake.base.progress import note

TABLE_ROWS = 1000

_SHOWN_BYTES = 1000
"""A longer value is a model, and would fill the screen."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _plain(value: Any) -> Any:
    """A value that JSON can hold. Bytes are written in hexadecimal."""
    if isinstance(value, Row):
        value = value.asDict()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes | bytearray):
        return value.hex()
    return value if isinstance(value, str | int | float | None) else str(value)


def _text(value: Any) -> str:
    value = _plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> str:
    if isinstance(value, bytes | bytearray) and len(value) > _SHOWN_BYTES:
        return f"<{len(value):,} bytes>"
    return "NULL" if value is None else printable(_text(value))


def _table(rows: DataFrame, out: TextIO) -> None:
    first = rows.take(TABLE_ROWS + 1)
    cells = [[_cell(value) for value in row] for row in first[:TABLE_ROWS]]
    numeric = [kind.startswith(("bigint", "int", "double", "float", "decimal")) for _, kind in rows.dtypes]
    print(aligned(rows.columns, cells, numeric), file=out)
    if len(first) > TABLE_ROWS:
        note(f"Only the first {TABLE_ROWS:,} rows are shown. --format csv or jsonl prints them all.")


def _csv(rows: DataFrame, out: TextIO) -> None:
    guarded = 0

    def cell(value: Any) -> str:
        nonlocal guarded
        if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
            guarded += 1
            return f"'{value}"
        return "" if value is None else _text(value)

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(cell, rows.columns))
    writer.writerows(map(cell, row) for row in rows.toLocalIterator())
    if guarded:
        note(f"{guarded:,} cells got an apostrophe, so that no spreadsheet runs them. --format jsonl is exact.")


def _jsonl(rows: DataFrame, out: TextIO) -> None:
    if len(set(rows.columns)) < len(rows.columns):
        raise UserError("Two columns of the result have the same name. Rename one with AS.")
    for row in rows.toLocalIterator():
        print(_text(row), file=out)


PRINTERS: dict[str, Callable[[DataFrame, TextIO], None]] = {"table": _table, "csv": _csv, "jsonl": _jsonl}
