"""Translation tables from an aligner's counts."""

import numpy as np
import pyarrow as pa

from bitextlake.methods.align.training import Aligner
from bitextlake.methods.lexacc.lexicon import TRANSLATIONS
from bitextlake.text.ragged import row_numbers

DISCOUNT = 1.0
"""Taken from every count, so that no pair is its own evidence when the corpus that was learned from is scored."""
LEAST_PROBABILITY = 0.01


def translation_table(aligner: Aligner, side: int) -> pa.Table:
    """For the words of one side, by falling frequency and probability."""
    model = aligner.model
    ours, theirs = [row_numbers(model.starts), model.targets][:: 1 - 2 * side]
    words, translations = aligner.words[:: 1 - 2 * side]
    chances = (model.counts - DISCOUNT) / np.maximum(aligner.frequencies[side][ours], 1)
    rows = np.flatnonzero((chances >= LEAST_PROBABILITY) & (ours < len(words)) & (theirs < len(translations)))
    rows = rows[np.lexsort((theirs[rows], -chances[rows], ours[rows]))]
    columns = [words.take(ours[rows]), translations.take(theirs[rows]), np.minimum(chances[rows], 1).round(5)]
    return pa.table(columns, names=TRANSLATIONS.names).cast(TRANSLATIONS)
