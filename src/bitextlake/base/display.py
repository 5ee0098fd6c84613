"""Results as text for a terminal."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabulate import tabulate

# Corpus text must not move the cursor, recolour the terminal or reorder the line around it.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """One line of text, with control characters and invalid bytes written as escapes."""
    text = value.decode("utf-8", "backslashreplace") if isinstance(value, bytes | bytearray) else str(value)
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"


def some_of(names: Iterable[str], most: int = 3) -> str:
    """The first few of the distinct names, and how many more there are."""
    names = list(dict.fromkeys(names))
    return printable(", ".join(names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.1f}"
    return f"{value:,}" if isinstance(value, int) else printable(value)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: counts with thousands separators, floats to one decimal, None as a dash."""
    rows = list(rows)
    numeric = [any(isinstance(value, int | float) for value in column) for column in zip(*rows, strict=True)]
    return tabulate(
        [[cell(value) for value in row] for row in rows],
        headers=[printable(header) for header in headers],
        tablefmt="simple" if headers else "plain",
        disable_numparse=True,
        colalign=["right" if is_number else "left" for is_number in numeric],
    )


@dataclass(frozen=True)
class Grid:
    """A table that both the terminal and the report show. A row whose other cells are all empty text is a heading."""

    title: str
    headers: list[str]
    rows: list[list[object]]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([printable(self.title), table(self.headers, self.rows), *map(printable, self.notes)])
