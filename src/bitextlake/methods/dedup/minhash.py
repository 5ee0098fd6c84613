"""MinHash signatures and their LSH buckets.

The permutations and the layout of the bands are those that datasketch would choose. Importing it would take
longer than deduplicating a small corpus.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, unpack
from bitextlake.text.grams import hash_grams, longest, mix

PERMUTATIONS = 128
# A false candidate costs one comparison, and a missed one is a duplicate left in the data.
_FALSE_WEIGHT, _MISSED_WEIGHT = 0.05, 0.95
# Above this, the best layout has too few bands to be worth the name.
_STRICTEST_LAYOUT = 0.95


class Banding:
    def __init__(self, threshold: float) -> None:
        generator = np.random.RandomState(1)
        odd_factors = generator.randint(0, 2**31, PERMUTATIONS, np.uint32) * 2 + 1
        addends = generator.randint(0, 2**32, PERMUTATIONS, np.uint32)
        self.permutations = np.array([odd_factors, addends])
        self.bands, self.rows = _best_layout(min(threshold, _STRICTEST_LAYOUT))

    def buckets(self, sides: Sequence[pa.Array], salts: Array) -> Array:
        """A bucket for each row and band. Rows with different salts share none.

        The sides' keys take turns to fill a band. So two pairs meet in it with the probability for their
        mean similarity, and a long side cannot outvote a short one.
        """
        signature = np.empty((len(salts), PERMUTATIONS), np.uint32)
        for turn, keys in enumerate(sides):
            signature[:, turn :: len(sides)] = signatures(keys, self.permutations[:, turn :: len(sides)])
        return _hash_bands(signature, salts.astype(np.uint64), self.bands, self.rows)


def _best_layout(threshold: float) -> tuple[int, int]:
    """The bands and rows with the least weighted area of false candidates below the threshold and misses above it."""
    points, weights = np.polynomial.legendre.leggauss(PERMUTATIONS // 2 + 1)  # Exact for these polynomials.

    def area_missed(bands: int, rows: int, low: float, high: float) -> float:
        similarities = low + (high - low) * (points + 1) / 2
        return float((1 - similarities**rows) ** bands @ weights) * (high - low) / 2

    def cost(layout: tuple[int, int]) -> float:
        false = threshold - area_missed(*layout, 0, threshold)
        return _FALSE_WEIGHT * false + _MISSED_WEIGHT * area_missed(*layout, threshold, 1)

    return min(((b, r) for b in range(1, PERMUTATIONS + 1) for r in range(1, PERMUTATIONS // b + 1)), key=cost)


def signatures(keys: pa.Array, permutations: Array) -> Array:
    """What datasketch's `affine32` scheme gives for each key, hashing a gram to the low half of ours."""
    return _signatures(*unpack(keys), permutations[0].copy(), permutations[1].copy())


@compiled
def _signatures(data: Array, offsets: Array, factors: Array, addends: Array) -> Array:
    points, grams = np.empty(longest(offsets), np.uint64), np.empty(longest(offsets), np.uint64)
    hashes = np.empty(len(grams), np.uint32)
    result = np.full((len(offsets) - 1, len(factors)), 0xFFFFFFFF, np.uint32)
    for row in range(len(result)):
        count = hash_grams(data, offsets[row], offsets[row + 1], points, grams)
        for index in range(count):  # MurmurHash3's 32-bit finaliser, which datasketch applies first.
            value = np.uint32(grams[index])
            value = np.uint32((value ^ value >> 16) * 0x85EBCA6B)
            value = np.uint32((value ^ value >> 13) * 0xC2B2AE35)
            hashes[index] = value ^ value >> 16
        least = result[row]
        for value in hashes[:count]:
            for column in range(len(factors)):
                least[column] = min(least[column], np.uint32(factors[column] * value + addends[column]))
    return result


@compiled
def _hash_bands(signature: Array, salts: Array, bands: int, rows: int) -> Array:
    result = np.empty((len(signature), bands), np.uint64)
    for row in range(len(signature)):
        for band in range(bands):
            value = mix(mix(salts[row]) + np.uint64(band))
            for column in range(band * rows, (band + 1) * rows):
                value = mix(value + np.uint64(signature[row, column]))
            result[row, band] = value
    return result
