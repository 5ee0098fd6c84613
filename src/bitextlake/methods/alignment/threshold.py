"""The score below which a pair of one corpus counts as misaligned."""

import numpy as np

from bitextlake.text.buffers import Array

BINS = 100
HIGHEST = 0.6
LOWEST = 0.05
STRICTNESS = 7
CLEAN_SHARE = 0.03
"""What the scores predict for a corpus that has no misaligned pairs."""

_LOW_BINS, _MIDDLING_BINS = round(0.2 * BINS), round(HIGHEST * BINS)
_MIDDLING_SHARE = 0.1
_MIDDLING_TO_LOW = 7
"""That ratio is at most 3 in ParaCrawl's 26 languages, and over 15 in lists of single words."""


def corpus_threshold(counts: Array) -> float | None:
    """From how many scores lie in each of `BINS` equal intervals from 0 to 1.

    It follows the share of misaligned pairs that the scores predict. The cleaner the corpus, the likelier it is that a
    doubtful pair is a free translation. None if the scores tell too little.
    """
    if _is_undecided(counts):
        return None
    doubts = 1 - (np.arange(BINS) + 0.5) / BINS
    misaligned = np.dot(counts, doubts) / max(np.sum(counts), 1)
    return round(float(np.clip(STRICTNESS * (misaligned - CLEAN_SHARE), LOWEST, HIGHEST)), 2)


def _is_undecided(counts: Array) -> bool:
    """Whether the pairs that a threshold would drop are many, and hardly any of them is plainly misaligned.

    Where pairs are misaligned, about half of them score very low. Unknown words alone give a middling score.
    """
    low, middling = counts[:_LOW_BINS].sum(), counts[_LOW_BINS:_MIDDLING_BINS].sum()
    return bool(middling > max(_MIDDLING_SHARE * counts.sum(), _MIDDLING_TO_LOW * low))
