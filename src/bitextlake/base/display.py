"""Results as text for a terminal."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wcwidth import wcswidth

from bitextlake.base.progress import note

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


def note_of_each(names: Sequence[str], predicate: str) -> None:
    """Says it of the first, and adds the others in brief, so that a thousand take one line. None take none."""
    if names:
        others = f" The same goes for {some_of(names[1:])}." if names[1:] else ""
        note(f"{printable(names[0])} {predicate}{others}")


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
    return aligned(headers, [[cell(value) for value in row] for row in rows], numeric)


def aligned(headers: Sequence[str], rows: Sequence[Sequence[str]], to_the_right: Sequence[bool]) -> str:
    """Lays out printable cells. A column is two places wider than its header, at least."""
    columns = []
    for number in range(len(rows[0] if rows else headers)):
        head = [printable(headers[number])] if headers else []
        texts = head + [row[number].strip() for row in rows]
        widths = [len(text) if text.isascii() else wcswidth(text) for text in texts]
        most = max(*widths, widths[0] + 2 * len(head))
        gaps = zip((" " * (most - width) for width in widths), texts, strict=True)
        column = [gap + text if rows and to_the_right[number] else text + gap for gap, text in gaps]
        columns.append([column[0], "-" * most, *column[1:]] if head else column)
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


@dataclass(frozen=True)
class Grid:
    """A table that both the terminal and the report show. A row whose other cells are all empty text is a heading."""

    title: str
    headers: list[str]
    rows: list[list[object]]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([printable(self.title), table(self.headers, self.rows), *map(printable, self.notes)])
