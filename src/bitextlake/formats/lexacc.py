"""The output of the 2012 LEXACC program: lines of source, target and score, and then a blank one."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO, Self

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.items import Entry, EntryReader
from bitextlake.formats.reader import Hints, Readable, Reason
from bitextlake.formats.scores import NUMBER
from bitextlake.text.lid.guess import looks_swapped

_SCORE = re.compile(NUMBER.encode())


class LexaccReader(EntryReader):
    """A pair's `line` is its number in the file."""

    name, title, extensions = "lexacc", "LEXACC's output", ("lexacc",)

    @classmethod
    def recognises(cls, head: bytes) -> bool:
        first = [line.strip() for line in head[:4096].split(b"\n", 4)[:4]]
        is_entry = len(first) > 2 and all(first[:2]) and bool(_SCORE.match(first[2])) and not any(first[3:])
        return is_entry and b"\t" not in head[:4096]

    @classmethod
    def for_file(cls, file: Readable, hints: Hints) -> Self:
        head = lines.head_lines(file)
        if looks_swapped(head[::4], head[1::4], hints.langs):
            raise UserError(f"The sides of {file.name} look swapped. Give --langs {hints.langs.reversed}.")
        return cls()

    def describe(self) -> str:
        return "LEXACC's output, with four lines to a pair"

    def entries(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Entry]:
        """A missing line would shift all the rest, so it stops the reading."""
        numbered = enumerate(lines.one_by_one(streams[0]), 1)
        for number, first in numbered:
            if not first.strip():
                continue
            entry = [first, *(line for _, line in islice(numbered, 3))]
            if len(entry) < 3 or not _SCORE.match(entry[2].strip()) or b"".join(entry[3:]).strip():
                raise UserError(
                    f"{names[0]}:{number} does not start a source, a target, a score and a blank line. Is it truncated?"
                )
            if lines.is_utf8(raw := b"\n".join(entry[:3])):
                src, tgt, score = raw.decode().split("\n")
                yield Entry(raw, src, tgt, score=score)
            else:
                yield Entry(raw, reason=Reason.ENCODING)
