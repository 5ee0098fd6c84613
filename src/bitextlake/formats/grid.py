"""Rows of cells: what TSV, CSV and xlsx have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.errors import UserError
from bitextlake.formats import headers
from bitextlake.formats.layout import Layout, Sample, choose_layout
from bitextlake.formats.reader import Block, Faults, Hints, Reason, Records
from bitextlake.formats.scores import parse_scores
from bitextlake.text.buffers import mask

TITLE_ROWS = 30
"""A header is looked for in this many rows."""
_TITLE_BLOCK_ROWS = 5

Rows = Sequence[Sequence[str]]


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_width(rows: Rows) -> int:
    """The most common number of columns above one, and the least of those that are equally common."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=0)


def find_header(rows: Rows, hints: Hints, expected: bool) -> int | None:
    """The index of the header row."""
    if hints.header is False:
        return None
    for index, row in enumerate(rows[:TITLE_ROWS]):
        if not headers.is_header(row, hints):
            continue
        if headers.asked_names(hints):
            return index
        if _is_caption(row, hints) or _labels_languages(row, rows[index + 1 : index + TITLE_ROWS], hints):
            continue
        if _are_titles(rows[:index], row, hints, expected):
            return index
    if hints.header:
        widest = max(map(filled, rows[:TITLE_ROWS]))
        return next(index for index, row in enumerate(rows) if filled(row) == widest)
    return None


def _is_caption(row: Sequence[str], hints: Hints) -> bool:
    """Whether a row is like `Languages:`, `English`, `German`."""
    return bool(row) and row[0].rstrip().endswith(":") and not headers.language_of(row[0], hints.langs)


def _labels_languages(row: Sequence[str], below: Rows, hints: Hints) -> bool:
    """Whether its languages stand in every row, beside the texts, as in Tatoeba's test sets."""
    columns = [at for at, cell in enumerate(row) if headers.language_of(cell, hints.langs)]
    below = [other for other in below if len(other) == len(row) and filled(other)]
    return bool(columns and below and len(row) >= len(columns) + 2) and all(
        headers.language_of(other[at], hints.langs) for other in below for at in columns
    )


def _are_titles(above: Rows, header: Sequence[str], hints: Hints, expected: bool) -> bool:
    """`English`, `Deutsch` is also a common pair, and the rows above such a pair must not be lost as titles."""
    like_pairs = sum(filled(row) >= filled(header) and not _is_caption(row, hints) for row in above)
    if like_pairs <= int(expected) or headers.score_column(header) is not None:
        return True
    return like_pairs <= _TITLE_BLOCK_ROWS and not filled(above[-1])


@dataclass(frozen=True)
class Grid:
    """`skipped` is the number of rows down to the header."""

    layout: Layout
    skipped: int

    @classmethod
    def for_rows(cls, rows: Rows, header: int | None, width: int, name: str, hints: Hints) -> "Grid":
        skipped = 0 if header is None else header + 1
        data = [row for row in rows[skipped:] if len(row) == width and filled(row)]
        sample = Sample(name, None if header is None else rows[header], data, width)
        return cls(choose_layout(sample, hints), skipped)

    @classmethod
    def for_sheet(cls, rows: Rows, name: str, hints: Hints) -> "Grid":
        """For rows that lack their trailing empty cells, under a header unless the user says there is none."""
        if not any(filled(row) > 1 for row in rows):
            raise UserError(f"{name} has no row with two columns.")
        header = find_header(rows, hints, expected=True)
        if header is None and hints.header is None:
            first = next(row for row in rows if filled(row) > 1)
            raise UserError(
                f"{name} has no header that names {hints.langs.source} and {hints.langs.target}; its first row is "
                f"{[cell[:30] for cell in first[:8]]}. If that is a header, give --header, or its names as "
                "--src-col and --tgt-col. If it is a pair, give --no-header."
            )
        width = max(map(len, rows)) if header is None else len(rows[header])
        return cls.for_rows([padded(row, width) for row in rows], header, width, name, hints)

    @property
    def width(self) -> int:
        return len(self.layout.names)

    def mark_preamble(self, block: Block, raw: pa.Array, faults: Faults) -> None:
        """Marks the rows that were never meant as pairs. `raw` has each row's cells joined by tabs."""
        faults.mark(np.arange(block.lines) + block.first_line <= self.skipped, Reason.HEADER)
        faults.mark(mask(pc.match_substring_regex(raw, r"^[\t ]*$")), Reason.BLANK)

    def records(self, rows: pa.Array, raw: pa.Array, faults: Faults) -> Records:
        """`rows` has a list of strings for each line."""
        layout = self.layout
        faults.mark(mask(pc.not_equal(pc.list_value_length(rows), self.width)), Reason.COLUMNS)
        usable, starts = faults.usable, rows.offsets.to_numpy()[:-1]

        def column(index: int) -> pa.Array:
            return rows.values.take(pa.array(starts + index, mask=~usable)).fill_null("")

        others = np.array([at for at in range(self.width) if at not in (layout.src, layout.tgt)], np.int32)
        meta = None
        if len(others):
            names = pa.array(layout.names).take(np.tile(others, usable.sum()))
            cells = rows.values.take((starts[usable, None] + others).ravel())
            offsets = np.concatenate([[0], np.cumsum(usable) * len(others)]).astype(np.int32)
            meta = pa.MapArray.from_arrays(offsets, names, cells)
        score = None if layout.score is None else parse_scores(column(layout.score), faults)
        return Records(column(layout.src), column(layout.tgt), raw, faults, score, meta)


def padded(row: Sequence[str], width: int) -> list[str]:
    return [*row, *[""] * (width - len(row))]
