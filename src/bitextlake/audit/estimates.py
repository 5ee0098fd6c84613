"""Shares from stratified samples, with 95% intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from bitextlake.text.buffers import Array

Z = float(norm.ppf(0.975))


class Estimate(NamedTuple):
    share: float
    low: float
    high: float


def weights_of(strata: Array, sizes: Mapping[int, int]) -> Array:
    """How many pairs each sampled one stands for."""
    names, places, counts = np.unique(strata, return_inverse=True, return_counts=True)
    return np.asarray((np.array([sizes[name] for name in names.tolist()]) / counts)[places])


def estimate(hits: Array, strata: Array, weights: Array) -> Estimate:
    """Wilson's interval, for the size of a simple random sample that would be as precise as this one.

    A stratum's share is first drawn a little toward the whole's, or one whose few labels agree would seem certain.
    """
    share = float(np.average(hits, weights=weights))
    places = np.unique(strata, return_inverse=True)[1]
    counts, parts = np.bincount(places), np.bincount(places, weights) / weights.sum()
    overall = (share * len(hits) + 1) / (len(hits) + 2)
    within = (np.bincount(places, hits) + overall) / (counts + 1)
    mean = parts @ within
    size = mean * (1 - mean) / (parts**2 @ (within * (1 - within) / counts))
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    reach = Z * np.sqrt(share * (1 - share) / size + (Z / (2 * size)) ** 2) / (1 + Z**2 / size)
    return Estimate(share, float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1)))


def difference(one: Estimate, other: Estimate) -> Estimate:
    """Newcombe's interval, for two independent samples."""
    return _combined([one, Estimate(-other.share, -other.high, -other.low)], 1)


def average(estimates: Sequence[Estimate]) -> Estimate:
    return _combined(estimates, 1 / len(estimates))


def _combined(estimates: Sequence[Estimate], factor: float) -> Estimate:
    shares, lows, highs = np.array(estimates).T * factor
    total = float(shares.sum())
    return Estimate(total, total - float(np.linalg.norm(shares - lows)), total + float(np.linalg.norm(highs - shares)))
