"""The score below which a pair of one corpus counts as misaligned."""

import numpy as np

from bitextlake.text.buffers import Array

BINS = 100
HIGHEST = 0.65
LOWEST = 0.05

_TRAINING_SHARE = 0.23
"""The share of misaligned pairs among those that the network learned from."""
_STRICTNESS = 7.0
_ROUNDS = 200


def corpus_threshold(counts: Array) -> float:
    """From how many scores lie in each of `BINS` equal intervals from 0 to 1.

    The cleaner the corpus, the likelier a doubtful pair is a free translation, and the lower its threshold.
    """
    share = misaligned_share(counts)
    odds = _STRICTNESS * share / (1 - share)
    return round(float(np.clip(odds / (1 + odds), LOWEST, HIGHEST)), 2)


def misaligned_share(counts: Array) -> float:
    """The share that best explains the scores, by the EM of Saerens, Latinne and Decaestecker (2002)."""
    scores, share = (np.arange(BINS) + 0.5) / BINS, _TRAINING_SHARE
    if_misaligned, if_aligned = (1 - scores) / _TRAINING_SHARE, scores / (1 - _TRAINING_SHARE)
    for _ in range(_ROUNDS):
        misaligned = share * if_misaligned / (share * if_misaligned + (1 - share) * if_aligned)
        share = float(np.dot(counts, misaligned) / (np.sum(counts) + 1))
    return share
