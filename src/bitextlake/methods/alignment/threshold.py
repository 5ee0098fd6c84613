"""The score below which a pair of one corpus counts as misaligned."""

import numpy as np

from bitextlake.text.buffers import Array

BINS = 100
HIGHEST = 0.6
LOWEST = 0.05
STRICTNESS = 7
CLEAN_SHARE = 0.03
"""What the scores predict for a corpus that has no misaligned pairs."""


def corpus_threshold(counts: Array) -> float:
    """From how many scores lie in each of `BINS` equal intervals from 0 to 1.

    It follows the share of misaligned pairs that the scores predict. The cleaner the corpus, the likelier it is that a
    doubtful pair is a free translation.
    """
    doubts = 1 - (np.arange(BINS) + 0.5) / BINS
    misaligned = np.dot(counts, doubts) / max(np.sum(counts), 1)
    return round(float(np.clip(STRICTNESS * (misaligned - CLEAN_SHARE), LOWEST, HIGHEST)), 2)
