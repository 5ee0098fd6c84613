"""The output of the 2012 LEXACC program: lines of source, target and score, and then a blank one."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO, Self

import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.items import row_blocks, unpack
from bitextlake.formats.reader import Block, Faults, Hints, Readable, Reader, Records
from bitextlake.formats.scores import NUMBER, parse_scores
from bitextlake.text.lid.guess import looks_swapped

_SCORE = re.compile(NUMBER.encode())


class LexaccReader(Reader):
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

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        return row_blocks(_entries(streams[0], names[0]))

    def parse(self, block: Block) -> Records:
        faults, entries = Faults(block.lines), unpack(block)["item"]
        raw = [pc.list_element(entries, at) for at in range(3)]
        src, tgt, score = (lines.decode(part, faults) for part in raw)
        return Records(src, tgt, pc.binary_join_element_wise(*raw, b"\n"), faults, parse_scores(score, faults))


def _entries(stream: BinaryIO, name: str) -> Iterator[list[bytes]]:
    """A missing line would shift all the rest, so it stops the reading."""
    numbered = enumerate(lines.one_by_one(stream), 1)
    for number, first in numbered:
        if first.strip():
            entry = [first, *(line for _, line in islice(numbered, 3))]
            if len(entry) < 3 or not _SCORE.match(entry[2].strip()) or b"".join(entry[3:]).strip():
                raise UserError(
                    f"{name}:{number} does not start a source, a target, a score and a blank line. Is it truncated?"
                )
            yield entry[:3]
