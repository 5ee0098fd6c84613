"""Small inputs and plain text, which are read on the driver and must be whole."""

from collections.abc import Iterator

import pyarrow as pa

from bitextlake.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.compression import Checksummed, text_stream
from bitextlake.formats.reader import Faults, Reason
from bitextlake.ingest.files import InputFile


def numbered_lines(file: InputFile) -> Iterator[tuple[int, pa.Array]]:
    """Runs of a file's lines, each with the number of its first."""
    number = 1
    with file.open() as stream:
        for chunk in lines.chunks(text_stream(Checksummed(stream), file.name, file.encoding)):
            if number == 1:
                lines.refuse_binary(chunk, file.name)
            raw = lines.split(chunk)
            if number == 1 and len(raw) == 1 and b"\r" in chunk.rstrip():
                raise UserError(f"{file.name} ends its lines with CR alone. Save it with LF or CRLF line endings.")
            faults = Faults(len(raw))
            decoded = lines.decode(raw, faults)
            if not faults.usable.all():
                at = int(faults.usable.argmin())
                is_long = faults.reasons[at] == Reason.TOO_LONG
                problem = f"is longer than {lines.MAX_LINE_BYTES:,} bytes" if is_long else "is not valid UTF-8"
                raise UserError(f"Line {number + at:,} of {file.location}{file.member and '/'}{file.member} {problem}.")
            yield number, decoded
            number += len(raw)
