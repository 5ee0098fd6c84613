"""Streams documents from their files into pieces that any executor can take."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import count
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.base.batching import gathered
from bitextlake.base.errors import UserError, suggestion
from bitextlake.corpus.files.finding import InputFile
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.pieces import write_pieces
from bitextlake.formats import parquet
from bitextlake.formats.field_reader import say_layouts_of
from bitextlake.formats.objects import json_object
from bitextlake.formats.plain import numbered_lines
from bitextlake.formats.reader import Reason
from bitextlake.lake.scratch import Scratch, read_folder
from bitextlake.methods.mining.sentences import ALIGNMENT_DDL, PIECE_DDL, aligned_documents
from bitextlake.scoring.mining.collections import Collections, table_format
from bitextlake.scoring.mining.options import MiningOptions

MAX_DOCUMENT_BYTES = 32 * 2**20
"""For a row of JSON Lines or Parquet."""

_ID_FIELDS = ("id", "doc_id", "url")
_GROUP_CHARACTERS = 2**20
_GROUPS_PER_FILE = 16


def read_documents(collections: Collections, options: MiningOptions, scratch: Scratch) -> DataFrame:
    """Rows of `PIECE_DDL`. Side 0 is the first language as the lake stores it."""

    def rows() -> Iterator[tuple[object, ...]]:
        numbers = count()
        for side, files in enumerate(options.as_stored(collections.sides)):
            for name, file in files.items():
                yield from ((side, next(numbers), *piece) for piece in pieces(name, file, options))
                if file.location.stat() != file.stat:
                    raise UserError(f"{file.name} changed while it was being read. Run again when it is complete.")

    say_document_layouts((file for files in collections.sides for file in files.values()), options)
    return _spooled(rows(), PIECE_DDL, scratch)


def read_alignment(
    collections: Collections, options: MiningOptions, documents: DataFrame, scratch: Scratch
) -> DataFrame | None:
    """Rows of `ALIGNMENT_DDL`, if there is one."""
    if not collections.alignment:
        return None
    lines = ((number, *options.as_stored(ids)) for number, *ids in collections.aligned_ids())
    alignment = _spooled(lines, ALIGNMENT_DDL, scratch)
    unknown = aligned_documents(alignment).join(documents, ["side", "doc"], "anti")
    if first := unknown.orderBy("group", "side").first():
        raise UserError(
            f"{collections.alignment.name}:{first.group} names {first.doc[:200]!r}, which is not among the "
            f"{options.langs.lang_pair.split('-')[first.side]} documents. Its columns must be in the order of --langs."
        )
    return alignment


def say_document_layouts(files: Iterable[InputFile], options: MiningOptions) -> None:
    say_layouts_of((file.name, _layout(file, options)) for file in files)


def pieces(name: str, file: InputFile, options: MiningOptions) -> Iterator[tuple[str, int, str]]:
    """Runs of whole lines: each with its document's id, and the number of its first line there."""
    if not table_format(file):
        yield name, 1, ""  # An empty document is still one that an alignment may name.
        yield from ((name, number, "\n".join(lines.to_pylist())) for number, lines in numbered_lines(file))
        return
    for number, row in _rows(file, options):
        id_field = _id_field(row, options)
        for field in filter(None, (options.text_field, id_field)):
            if field not in row:
                raise UserError(f"Row {number:,} of {file.name} has no field {field}. {suggestion(field, row)}")
        text = row[options.text_field] or ""
        text = "\n".join(text) if isinstance(text, list) and all(isinstance(line, str) for line in text) else text
        if not isinstance(text, str) or len(text) > MAX_DOCUMENT_BYTES:
            raise UserError(
                f"Row {number:,} of {file.name} has no text of up to 32 MiB in its field {options.text_field}."
            )
        yield f"{name}:{number}" if not id_field or row[id_field] is None else str(row[id_field]), 1, text


def _layout(file: InputFile, options: MiningOptions) -> str:
    if not (kind := table_format(file)):
        return "plain text, with a document in each file"
    id_field = _id_field(next(_rows(file, options), (0, {}))[1], options)
    ids = f"its id in {id_field!r}" if id_field else "no id"
    return f"{'JSON Lines' if kind == 'jsonl' else 'a table'}, with a document in {options.text_field!r} and {ids}"


def _id_field(row: Mapping[str, Any], options: MiningOptions) -> str | None:
    return options.id_field or next((field for field in _ID_FIELDS if field in row), None)


def _rows(file: InputFile, options: MiningOptions) -> Iterator[tuple[int, dict[str, Any]]]:
    if table_format(file) == "jsonl":
        return _json_rows(file)
    wanted = [options.text_field, *filter(None, [options.id_field])]
    return enumerate(parquet.rows_with(file, wanted, _ID_FIELDS), 1)


def _json_rows(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    with file.open_text() as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_BYTES), b""), 1):
            row = json_object(line, number=Decimal)
            if isinstance(row, dict):
                yield number, row
            elif row != Reason.BLANK:
                problem = "valid UTF-8" if row == Reason.ENCODING else "one JSON object of up to 32 MiB"
                raise UserError(f"Line {number:,} of {file.name} is not {problem}.")


def _spooled(rows: Iterable[tuple[Any, ...]], ddl: str, scratch: Scratch) -> DataFrame:
    """Writes them as small Parquet files, in constant memory. The last value of a row is its longest text."""
    groups = gathered(rows, lambda row: len(row[-1]) + 50, _GROUP_CHARACTERS)
    schema, folder = arrow_schema(ddl), scratch.folder()
    tables = (pa.table(list(zip(*group, strict=True)), schema=schema) for group in groups)
    write_pieces(folder, "rows", tables, _GROUPS_PER_FILE)
    return read_folder(folder, ddl)
