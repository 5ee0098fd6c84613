"""BLEU over word numbers, for the many candidates of tuning."""

import numpy as np

from bitextlake.methods.phrase.sequences import mixed
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged

ORDER = 4
STATISTICS = 2 * ORDER + 1
"""The matches of each order, the n-grams of each order, and the length of the closest reference."""


@compiled
def _ngram_keys(texts: Ragged, row: int) -> Array:
    """By place and order. It is 0 past the end."""
    words = texts.values[texts.starts[row] : texts.starts[row + 1]]
    keys = np.zeros((len(words), ORDER), np.int64)
    for first in range(len(words)):
        for order in range(min(ORDER, len(words) - first)):
            keys[first, order] = mixed(keys[first, order - 1] if order else 0, words[first + order])
    return keys


@compiled
def statistics(candidates: Ragged, references: Ragged) -> Array:
    lengths, slots = np.sort(np.diff(references.starts)), {0: 0}
    counts = np.zeros((len(lengths), ORDER * len(references.values) + 1), np.int64)
    for row in range(len(lengths)):
        for key in _ngram_keys(references, row).ravel():
            counts[row, slots.setdefault(key, len(slots))] += key != 0
    totals = np.zeros((len(candidates.starts) - 1, STATISTICS), np.int32)
    most = np.array([counts[:, slot].max() for slot in range(len(slots))])
    for row in range(len(totals)):
        keys, left = _ngram_keys(candidates, row), most.copy()
        for order in range(ORDER):
            for first in range(len(keys) - order):
                slot = slots[keys[first, order] if keys[first, order] in slots else 0]
                totals[row, order] += left[slot] > 0
                totals[row, ORDER + order] += 1
                left[slot] -= 1
        totals[row, -1] = lengths[np.abs(lengths - len(keys)).argmin()]
    return totals


@compiled
def bleu(totals: Array) -> float:
    """From 0 to 100. An order without a match counts a tenth of one, so that tuning still has a slope to climb."""
    if not totals[ORDER]:
        return 0.0
    logarithm = min(0.0, 1 - totals[-1] / totals[ORDER])
    for order in range(ORDER):
        logarithm += np.log(max(totals[order], 0.1) / max(totals[ORDER + order], 1)) / ORDER
    return float(100 * np.exp(logarithm))
