"""Which of the fixes that are not always certain a file needs, judged by lines from all over it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.curation.ingest.plan import Reading
from bitextlake.formats.reader import Block
from bitextlake.text.buffers import mask

MOST_BLOCKS = 16
SAMPLE_LINES = 2000
_LONGEST_LINE_BYTES = 2000


class BlockSample:
    """Evenly spaced blocks of a stream whose length is not known beforehand."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._seen, self._step = 0, 1

    def offer(self, block: Block) -> Block:
        if self._seen % self._step == 0:
            self.blocks.append(block)
        if len(self.blocks) > MOST_BLOCKS:
            self.blocks, self._step = self.blocks[::2], 2 * self._step
        self._seen += 1
        return block


def needed_fixes(reading: Reading, blocks: list[Block]) -> dict[str, list[str]]:
    """For each language whose side needs any."""
    choice, sides = reading.input.fixes, ([], [])  # type: ignore[var-annotated]
    if not (choice.if_needed and blocks):
        return {}
    for block in blocks:
        records = reading.input.reader.parse(block)
        is_read = records.faults.usable & reading.within_limit(block)
        for parts, texts in zip(sides, (records.src, records.tgt), strict=True):
            parts.append(texts.filter(is_read & mask(pc.less(pc.binary_length(texts), _LONGEST_LINE_BYTES))))
    needed = {}
    for language, parts in zip(reading.direction.codes, sides, strict=True):
        texts = pa.concat_arrays(parts)
        places = np.linspace(0, len(texts), min(len(texts), SAMPLE_LINES), endpoint=False).astype(int)
        needed[language] = choice.needed_by(texts.take(places), language)
    return {language: names for language, names in needed.items() if names}
