"""Two files whose lines translate each other."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow.compute as pc

from bitextlake.formats import lines
from bitextlake.formats.reader import Block, Faults, Reader, Records


class ParallelReader(Reader):
    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        return lines.blocks_in_step(streams, names)

    def parse(self, block: Block) -> Records:
        faults = Faults(block.lines)
        raw = [lines.split(part) for part in block.parts]
        src, tgt = (lines.decode(side, faults, file) for file, side in enumerate(raw))
        return Records(src, tgt, pc.binary_join_element_wise(*raw, b"\n"), faults)
