"""Tables with named columns that the driver reads a row at a time: pools, human scores, returned sheets."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

import pyarrow.parquet as pq

from bitextlake.errors import UserError
from bitextlake.formats import lines, names
from bitextlake.formats.compression import Checksummed, text_stream
from bitextlake.formats.grid import TITLE_ROWS, usual_width
from bitextlake.formats.spreadsheets import SEPARATORS, csv_rows, first_rows, open_workbook, sheet_rows
from bitextlake.formats.tsv import is_from_spreadsheet
from bitextlake.ingest.files import InputFile
from bitextlake.ingest.text import numbered_lines

Record = tuple[int, dict[str, str]]
"""A row's number, and its text by field. A field without a column is missing."""


class NoHeaderError(UserError):
    """No row names the required columns."""


class Fields:
    """`wanted` has the names that each field's column may have, and `chosen` a user's name or number for it.

    Cells to the right of the header are a sign of a stray separator, unless the table `has_margin` for notes.
    """

    def __init__(
        self,
        wanted: Mapping[str, Sequence[str]],
        required: Sequence[str],
        chosen: Mapping[str, str | None] | None = None,
        has_margin: bool = False,
    ) -> None:
        self._has_margin = has_margin
        given = {field: name for field, name in (chosen or {}).items() if name}
        self._numbers = {field: int(name) - 1 for field, name in given.items() if name.isdecimal()}
        named = {field: [name] for field, name in given.items() if field not in self._numbers}
        self._names = {field: list(map(_plain, found)) for field, found in {**wanted, **named}.items()}
        self._required = [field for field in dict.fromkeys([*required, *named]) if field not in self._numbers]

    def places(self, header: Sequence[str]) -> dict[str, int] | None:
        """None if it is not a header."""
        cells = list(map(_plain, header))
        found = {field: [cells.index(n) for n in each if n in cells] for field, each in self._names.items()}
        places = {field: at[0] for field, at in found.items() if at}
        return places | self._numbers if places and all(field in places for field in self._required) else None

    def records(self, rows: Iterable[Sequence[str]], name: str) -> Iterator[Record]:
        """The rows below the header, which is not needed if the required columns were given by number."""
        numbered = enumerate(rows, 1)
        head = list(islice(numbered, TITLE_ROWS))
        start = next((number for number, row in head[: 1 if not self._required else None] if self.places(row)), 0)
        if not start and self._required:
            raise self.missing(name, next((row for _, row in head if any(row)), []))
        header = head[start - 1][1] if start else []
        places = self.places(header) or self._numbers
        if head and max(places.values()) >= (width := max(len(row) for _, row in head)):
            raise UserError(f"{name} has no column {max(places.values()) + 1}. Its first rows have {width}.")
        for number, row in chain(head[start:], numbered):
            if not any(map(str.strip, row)) or (header and row == header):
                continue
            if (
                header
                and not self._has_margin
                and any(map(str.strip, row[max(len(header), max(places.values()) + 1) :]))
            ):
                raise UserError(f"{name}:{number} has {len(row)} columns, but the header has {len(header)}.")
            yield number, {field: row[at] if at < len(row) else "" for field, at in places.items()}

    def of_object(self, found: Mapping[str, object], name: str) -> dict[str, str]:
        places, values = self.places(list(found)), list(found.values())
        if not places or max(places.values()) >= len(values):
            raise self.missing(name, list(found))
        cells = {field: values[at] for field, at in places.items()}
        for field, value in cells.items():
            if isinstance(value, list) and field not in self._required:  # Such as several topics.
                cells[field] = value = next(iter(value), None)
            if isinstance(value, dict | list | bytes):
                raise UserError(f"{name} has a list, an object or bytes as its {field}.")
        return {field: "" if value is None else str(value) for field, value in cells.items()}

    def missing(self, name: str, first: Sequence[str]) -> NoHeaderError:
        needed = " and ".join(f"{field} ({', '.join(self._names[field][:3])})" for field in self._required)
        return NoHeaderError(f"{name} has no header with {needed}. Its first row is {[c[:30] for c in first[:8]]}.")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def format_of(file: InputFile) -> str | None:
    return "xlsx" if file.signature().startswith(b"PK\x03\x04") else names.FORMATS.get(names.extension(file.name))


def read_records(file: InputFile, fields: Fields, kind: str | None = None) -> Iterator[Record]:
    """A file whose name does not tell its format is TSV. Any row that cannot be read is an error."""
    readers = {"csv": _csv, "xlsx": _xlsx, "jsonl": _jsonl, "parquet": _parquet}
    if file.is_table or (kind or format_of(file)) not in (None, "tsv", *readers):
        raise UserError(f"{file.name} is not TSV, CSV, xlsx, JSON Lines or Parquet.")
    if reader := readers.get(kind or format_of(file) or ""):
        return reader(file, fields)
    if not kind and file.head().removeprefix(BOM_UTF8).startswith(b'"') and _has_quoted_header(file, fields):
        return _csv(file, fields)
    if not kind and is_from_spreadsheet(file):
        raise UserError(
            f"{file.name} seems to have cells in quotes, as a spreadsheet saves them. Give --format csv to remove the "
            "quotes, or --format tsv to keep them as text."
        )
    return fields.records((line.split("\t") for line in text_lines(file)), file.name)


def _has_quoted_header(file: InputFile, fields: Fields) -> bool:
    return bool(fields.places(lines.head_lines(file)[0].split("\t")))


def text_lines(file: InputFile) -> Iterator[str]:
    return (line for _, texts in numbered_lines(file) for line in texts.to_pylist())


def _csv(file: InputFile, fields: Fields) -> Iterator[Record]:
    head = file.head()
    lines.refuse_binary(head, file.name)

    def merit(mark: str) -> tuple[int, int]:
        """First by the columns that a header names, and then by how many rows are equally wide."""
        rows = first_rows(head, mark)[:TITLE_ROWS]
        named = max((len(fields.places(row) or {}) for row in rows), default=0)
        return named, sum(len(row) == usual_width(rows) > 0 for row in rows)

    with file.open() as stream:
        rows = csv_rows(
            text_stream(Checksummed(stream), file.name, file.encoding), file.name, max(SEPARATORS, key=merit)
        )
        for number, record in fields.records(rows, file.name):
            if re.search("[\udc80-\udcff]", "".join(record.values())):
                raise UserError(f"{file.name}:{number} is not valid UTF-8. Save it as that, or give --encoding.")
            yield number, record


def _xlsx(file: InputFile, fields: Fields) -> Iterator[Record]:
    """Every sheet that has the header. The rows of each are numbered on from those of the one before."""
    with file.open() as stream, open_workbook(stream, file.name) as book:
        problems, last = [], 0
        for sheet in book.worksheets:
            before = last
            try:
                for number, record in fields.records(sheet_rows(sheet), file.name):
                    yield (last := before + number), record
            except NoHeaderError as problem:
                problems.append(problem)
        if len(problems) == len(book.worksheets):
            raise problems[0]


def _jsonl(file: InputFile, fields: Fields) -> Iterator[Record]:
    for number, line in enumerate(text_lines(file), 1):
        if line.strip():
            try:
                found = json.loads(line)
                json.dumps(found, ensure_ascii=False).encode()  # An escape can stand for half a character.
            except (ValueError, RecursionError):
                found = None
            if not isinstance(found, dict):
                raise UserError(f"{file.name}:{number} is not a JSON object on one line.")
            yield number, fields.of_object(found, f"{file.name}:{number}")


def _parquet(file: InputFile, fields: Fields) -> Iterator[Record]:
    with file.open() as stream:
        try:
            batches = pq.ParquetFile(stream).iter_batches(4096, use_threads=False)
            for number, found in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield number, fields.of_object(found, file.name)
        except ValueError as error:
            raise UserError(f"{file.name} is not a readable Parquet file: {error}") from error


def number_in(text: str, where: str) -> float | None:
    """With a decimal point or comma. None for a cell that says there is no number."""
    text = text.strip().replace("\u2212", "-")
    if text.lower() in ("", "none", "nan", "null", "na", "n/a", "-"):
        return None
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text):
        raise UserError(f"{where} has {text[:30]!r} where a number is needed.")
    return float(text.replace(",", "."))
