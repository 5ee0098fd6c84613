"""CSV and xlsx files. A line is a row of the sheet, however many line breaks its cells hold."""

import csv
import io
import re
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.archives import zip_members
from bitextlake.formats.grid import Grid, Rows, filled, find_header, padded, usual_width
from bitextlake.formats.items import item_blocks, unpack
from bitextlake.formats.layout import SAMPLE_ROWS
from bitextlake.formats.reader import Block, Faults, Hints, Readable, Reader, Records
from bitextlake.languages import Direction

MAX_ROW_CHARACTERS = 16 * 2**20
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_SHEET_ROWS = 2**20

SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]')

csv.field_size_limit(MAX_ROW_CHARACTERS)
# These are about styles and drawings, which are not read.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


@dataclass(frozen=True)
class _SheetReader(Reader):
    grid: Grid
    langs: Direction

    @abstractmethod
    def rows(self, stream: BinaryIO, name: str) -> Iterator[list[str]]: ...

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        rows = (padded(row, self.grid.width) for row in self.rows(streams[0], names[0]))
        cells = ([cell.encode(errors="surrogateescape") for cell in row] for row in rows)
        return item_blocks(cells, pa.list_(pa.binary()), lambda row: sum(map(len, row)) + len(row))

    def parse(self, block: Block) -> Records:
        faults, rows = Faults(block.lines), unpack(block)["item"]
        raw = pc.binary_join(rows, pa.scalar(b"\t"))
        self.grid.mark_preamble(block, raw, faults)
        lines.decode(raw, faults)
        readable = np.repeat(faults.usable, pc.list_value_length(rows).to_numpy())
        cells = pc.if_else(readable, rows.values, b"").cast(pa.string())
        return self.grid.records(pa.ListArray.from_arrays(rows.offsets, cells), raw, faults)


@dataclass(frozen=True)
class CsvReader(_SheetReader):
    separator: str

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> "CsvReader":
        """The separator is the one under which a header appears, or else the one that gives the most even rows."""
        head = file.head()
        lines.refuse_binary(head, file.name)
        declared = _SEPARATOR_LINE.match(head[:12].decode("utf-8-sig", "replace"))
        candidates = {mark: first_rows(head, mark) for mark in (declared[1] if declared else SEPARATORS)}

        def merit(mark: str) -> tuple[bool, int]:
            rows, width = candidates[mark], usual_width(candidates[mark])
            named = find_header(rows, Hints(hints.langs, hints.src_col, hints.tgt_col), expected=True) is not None
            return named, sum(len(row) == width > 0 for row in rows)

        separator = max(candidates, key=merit)
        return cls(Grid.for_sheet(candidates[separator], file.name, hints), hints.langs, separator)

    def describe(self) -> str:
        return self.grid.layout.describe(f"CSV separated by {self.separator!r}", self.langs)

    def rows(self, stream: BinaryIO, name: str) -> Iterator[list[str]]:
        return csv_rows(stream, name, self.separator)


def first_rows(head: bytes, separator: str) -> Rows:
    rows: list[list[str]] = []
    with suppress(UserError):  # The head may end inside quotes, and the separator may be the wrong one.
        rows.extend(islice(csv_rows(io.BytesIO(head), "", separator), SAMPLE_ROWS))
    return [[cell.encode(errors="surrogateescape").decode(errors="replace") for cell in row] for row in rows]


def csv_rows(stream: BinaryIO, name: str, separator: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")

    def bounded_lines() -> Iterator[str]:
        while line := text.readline(MAX_ROW_CHARACTERS):
            if len(line) == MAX_ROW_CHARACTERS:
                raise csv.Error(f"it is longer than {MAX_ROW_CHARACTERS:,} characters")
            yield line

    reader, start = csv.reader(bounded_lines(), delimiter=separator, strict=True, skipinitialspace=True), 1
    try:
        for row in reader:
            yield _trimmed(row)
            start = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"In {name}, the row that starts at line {start:,} is not valid CSV: {error}. A quote may be left "
            "open, or the file may be truncated."
        ) from error


@dataclass(frozen=True)
class XlsxReader(_SheetReader):
    sheet: str

    random_access = True

    @classmethod
    def for_workbook(cls, file: Readable, hints: Hints) -> tuple[list["XlsxReader"], list[str]]:
        """A reader for each sheet that has a header for the two texts, and the names of the other filled ones."""
        with file.open() as stream, open_workbook(stream, file.name) as book:
            sheets = {sheet.title: list(islice(sheet_rows(sheet), SAMPLE_ROWS)) for sheet in book.worksheets}
        readers, refusals = [], {}
        for title, rows in sheets.items():
            try:
                readers.append(cls(Grid.for_sheet(rows, file.name, hints), hints.langs, title))
            except UserError as refusal:
                refusals[title] = refusal
        if not readers:
            raise refusals[max(sheets, key=lambda title: sum(map(filled, sheets[title])))]
        return readers, [title for title in refusals if any(sheets[title])]

    def describe(self) -> str:
        return self.grid.layout.describe(f"the sheet {self.sheet!r}", self.langs)

    def rows(self, stream: BinaryIO, name: str) -> Iterator[list[str]]:
        with open_workbook(stream, name) as book:
            yield from sheet_rows(book[self.sheet])


@contextmanager
def open_workbook(stream: BinaryIO, name: str) -> Iterator[Any]:
    from openpyxl import load_workbook  # It parses through defusedxml, which refuses entities.

    if sum(member.file_size for member in zip_members(stream, name)) > MAX_WORKBOOK_BYTES:
        raise UserError(f"{name} unpacks to over {MAX_WORKBOOK_BYTES >> 30} GiB. Save it as CSV.")
    try:
        yield load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except (KeyError, IndexError, TypeError, ValueError, SyntaxError) as error:
        raise UserError(f"{name} is not a readable xlsx workbook: {str(error).splitlines()[0]}") from error


def sheet_rows(sheet: Any) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state them wrongly, which would cut rows off.
    for number, row in enumerate(sheet.iter_rows(values_only=True)):
        if number >= MAX_SHEET_ROWS:
            raise ValueError(f"it has over {MAX_SHEET_ROWS:,} rows")
        cells = ("" if value is None else unescape(str(value)) for value in row)
        # An escape can stand for half of a UTF-16 pair.
        yield _trimmed(
            cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if not cell.isascii() else cell
            for cell in cells
        )


def _trimmed(cells: Iterable[str]) -> list[str]:
    row = list(cells)
    while row and not row[-1].strip():
        row.pop()
    return row
