"""Which of the fixes that are not always certain a file needs, judged by lines from all over it."""

import numpy as np
import pyarrow as pa

from bitextlake.curation.ingest.inputs import Input
from bitextlake.curation.ingest.rows import is_overlong
from bitextlake.formats.reader import Block

MOST_BLOCKS = 16
SAMPLE_LINES = 2000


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


def needed_fixes(source: Input, blocks: list[Block]) -> dict[str, list[str]]:
    """For each language whose side needs any."""
    if not (source.fixes.if_needed and blocks):
        return {}
    step = max(1, sum(block.lines for block in blocks) // SAMPLE_LINES)
    parsed = [source.reader.parse(source.reader.thinned(block, step)) for block in blocks]
    usable = np.concatenate([records.faults.usable for records in parsed])
    needed = {}
    for language, side in zip(source.settings.langs.split("-"), ("src", "tgt"), strict=True):
        texts = pa.chunked_array([getattr(records, side) for records in parsed])
        rows = np.flatnonzero(usable & ~is_overlong(texts))
        rows = rows[np.linspace(0, len(rows), min(len(rows), SAMPLE_LINES), endpoint=False, dtype=int)]
        needed[language] = source.fixes.needed_by(texts.take(rows).combine_chunks(), language)
    return {language: names for language, names in needed.items() if names}
