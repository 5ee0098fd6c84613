"""Files that are read on the driver, and must be whole."""

from collections.abc import Iterator

import pyarrow as pa

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.markup import JUDGED_LINES, refuse_markup
from bitextlake.formats.reader import Faults, Readable, Reason

PROBLEMS = {
    Reason.TOO_LONG: f"is longer than {lines.MAX_LINE_BYTES:,} bytes",
    Reason.ENCODING: "is not valid UTF-8",
    Reason.SYNTAX: "is not a JSON object on one line",
    Reason.COLUMNS: "has more columns than the header",
    Reason.LANGUAGE: "lacks a field that is needed, or has a list in its place",
}
"""What a message says about a line that cannot be read."""


def decoded_runs(file: Readable, may_be_markup: bool = False) -> Iterator[tuple[int, pa.Array, pa.Array, Faults]]:
    """Runs of lines: the number of the first, text, bytes and faults. Refuses a file that is plainly not text."""
    number = 1
    with file.open_text() as stream:
        for chunk in lines.chunks(stream):
            raw = lines.split(chunk)
            faults = Faults(len(raw))
            texts = lines.decode(raw, faults)
            if number == 1:
                lines.refuse_binary(chunk, file.name)
                if len(raw) == 1 and b"\r" in chunk.rstrip():
                    raise UserError(f"{file.name} ends its lines with CR alone. Save it with LF or CRLF line endings.")
                if not may_be_markup:
                    refuse_markup(texts[:JUDGED_LINES].to_pylist(), file.name)
            yield number, texts, raw, faults
            number += len(raw)


def numbered_lines(file: Readable) -> Iterator[tuple[int, pa.Array]]:
    """Runs of a file's lines, each with the number of its first."""
    for number, texts, _, faults in decoded_runs(file):
        if not faults.usable.all():
            at = int(faults.usable.argmin())
            raise UserError(f"Line {number + at:,} of {file.path} {PROBLEMS[Reason(faults.reasons[at])]}.")
        yield number, texts
