"""Intervals and paired tests. All systems of a test set get the same resamples of its lines."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bitextlake.text.buffers import Array

RESAMPLES = 1000
SEED = 12345


class Difference(NamedTuple):
    difference: float
    ci_low: float
    ci_high: float
    p_value: float


def resample(statistics: Array, score: Callable[[Array], float]) -> Array:
    """The score on each resample."""
    lines, chance = len(statistics), np.random.RandomState(SEED)  # Its stream never changes between NumPy's versions.
    weights = (np.bincount(chance.randint(0, lines, lines), minlength=lines) for _ in range(RESAMPLES))
    return np.array([score(counts.astype(np.float64) @ statistics) for counts in weights])


def interval(resamples: Array) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(resamples, [2.5, 97.5])
    return float(low), float(high)


def compare(difference: float, resamples: Array, baseline: Array) -> Difference:
    """The p-value is twice the share of resamples in which the difference is on its rarer side of zero."""
    differences = resamples - baseline
    rarer = min((differences <= 0).sum(), (differences >= 0).sum())
    return Difference(difference, *interval(differences), min(1.0, 2 * float(rarer + 1) / (len(differences) + 1)))


def over_seeds(runs: Sequence[Array], draw: int) -> Array:
    """The resamples of a mean over training runs, with the noise between those. `draw` tells systems apart.

    Resampling three runs would understate that noise, so it comes from Student's t distribution.
    """
    if (count := len(runs)) == 1:
        return runs[0]
    error = np.mean(runs, axis=1).std(ddof=1) / np.sqrt(count)
    noise = error * np.random.RandomState([SEED, draw]).standard_t(count - 1, RESAMPLES)
    return np.asarray(np.mean(runs, axis=0) + noise)
