"""Tab-separated lines, without quoting."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow.compute as pc

from bitextlake.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.grid import Grid, Rows, find_header, usual_width
from bitextlake.formats.reader import Block, Faults, Hints, Readable, Reader, Records
from bitextlake.languages import Direction

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class TsvReader(Reader):
    grid: Grid
    langs: Direction

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> "TsvReader":
        """Takes the usual number of columns from the first lines."""
        rows = [line.split("\t") for line in lines.head_lines(file)]
        header = find_header(rows, hints, expected=False)
        width = usual_width(rows if header is None else rows[header + 1 :] or rows)
        if not width:
            separator = next((mark for mark in ("|||", ";", ",") if mark in rows[0][0]), "")
            hint = f"Its separator may be {separator!r}. " if separator else ""
            raise UserError(
                f"{file.name} has no tab between columns. {hint}Give a TSV file, a CSV file with --format csv, "
                "or line-parallel files with --src and --tgt."
            )
        if not hints.format and is_from_spreadsheet(file):
            raise UserError(
                f"{file.name} seems to have cells in quotes, as a spreadsheet saves them. Give --format csv to "
                "remove the quotes, or --format tsv to keep them as text."
            )
        return cls(Grid.for_rows(rows, header, width, file.name, hints), hints.langs)

    def describe(self) -> str:
        return self.grid.layout.describe("TSV", self.langs)

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        return lines.blocks_in_step(streams, names)

    def parse(self, block: Block) -> Records:
        faults = Faults(block.lines)
        raw = lines.split(block.parts[0])
        self.grid.mark_preamble(block, raw, faults)
        return self.grid.records(pc.split_pattern(lines.decode(raw, faults), "\t"), raw, faults)


def is_from_spreadsheet(file: Readable) -> bool:
    rows = [line.split("\t") for line in lines.head_lines(file)]
    return _has_spreadsheet_quotes(rows) or _has_wrapped_cells(file.head())


def _has_spreadsheet_quotes(rows: Rows) -> bool:
    """Whether quotes appear only as a spreadsheet puts them: around whole cells, and doubled inside."""
    cells = [cell for row in rows for cell in row if cell]
    quoted = [cell for cell in cells if '"' in cell]
    if not quoted or not all(_QUOTED.fullmatch(cell) for cell in quoted):
        return False
    with_commas = [cell for cell in cells if "," in cell]
    systematic = len(quoted) > 3 and (len(quoted) > 0.6 * len(cells) or quoted == with_commas)
    return systematic or any('""' in cell[1:-1] for cell in quoted)


def _has_wrapped_cells(head: bytes) -> bool:
    """Excel ends a row with CRLF, and writes a line break within a cell as LF in quotes."""
    rows = head.decode("utf-8-sig", "replace").split("\r\n")[:-1]
    wrapped = [cell for row in rows if "\n" in row for cell in row.split("\t") if "\n" in cell]
    return bool(wrapped) and all(map(_QUOTED.fullmatch, wrapped))
