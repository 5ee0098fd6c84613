"""The character 5-grams of keys, and the true Jaccard similarity of two keys."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, next_point, unpack

GRAM = 5
_BASE = np.uint64(0x9E3779B97F4A7C15)
_OLDEST_WEIGHT = np.uint64(pow(int(_BASE), GRAM, 2**64))


@compiled
def mix(value: Any) -> Any:
    """MurmurHash3's 64-bit finaliser."""
    value = (value ^ value >> np.uint64(33)) * np.uint64(0xFF51AFD7ED558CCD)
    value = (value ^ value >> np.uint64(33)) * np.uint64(0xC4CEB9FE1A85EC53)
    return value ^ value >> np.uint64(33)


@compiled
def longest(offsets: Array) -> int:
    return max(1, int(np.diff(offsets).max())) if len(offsets) > 1 else 1


@compiled
def hash_grams(data: Array, start: int, end: int, points: Array, grams: Array) -> int:
    """Fills `grams` with a 64-bit hash of each gram of a key, and returns their number.

    A key shorter than a gram is one gram. `points` is working space.
    """
    rolling, length = np.uint64(0), 0
    while start < end:
        point, start = next_point(data, start)
        points[length] = point
        rolling = rolling * _BASE + points[length]
        if length >= GRAM:
            rolling -= points[length - GRAM] * _OLDEST_WEIGHT
        length += 1
        if length >= GRAM:
            grams[length - GRAM] = mix(rolling)
    if length < GRAM:
        grams[0] = mix(rolling)
    return max(1, length - GRAM + 1)


class Comparison(NamedTuple):
    """Counts of grams for each row. `total` and `distinct` have a column for each of the two keys."""

    total: Array
    distinct: Array
    shared: Array


def compare(keys: pa.Array, others: pa.Array) -> Comparison:
    """Each key against the one beside it."""
    return Comparison(*_compare(*unpack(keys), *unpack(others)))


def jaccard(keys: pa.Array, others: pa.Array) -> Array:
    """The similarity of each key to the one beside it, over their sets of grams."""
    grams = compare(keys, others)
    return np.asarray(grams.shared / (grams.distinct.sum(axis=1) - grams.shared))


@compiled
def _compare(data: Array, offsets: Array, other_data: Array, other_offsets: Array) -> tuple[Array, Array, Array]:
    room = max(longest(offsets), longest(other_offsets))
    points, grams = np.empty(room, np.uint64), np.empty(room, np.uint64)
    # An open-addressed set. A slot's mark says which key of which row last held its gram.
    slots, marks = np.empty(8 * room, np.uint64), np.full(8 * room, -1, np.int64)
    shared = np.zeros(len(offsets) - 1, np.int64)
    total, distinct = np.zeros((len(shared), 2), np.int64), np.zeros((len(shared), 2), np.int64)
    for row in range(len(shared)):
        size = 4
        while size < 2 * (offsets[row + 1] - offsets[row] + other_offsets[row + 1] - other_offsets[row]):
            size *= 2
        first = 2 * row
        for side in range(2):
            if side:
                count = hash_grams(other_data, other_offsets[row], other_offsets[row + 1], points, grams)
            else:
                count = hash_grams(data, offsets[row], offsets[row + 1], points, grams)
            mark, fresh, common = first + side, 0, 0
            for gram in grams[:count]:
                slot = np.int64(gram >> np.uint64(1)) & (size - 1)
                while marks[slot] >= first and slots[slot] != gram:
                    slot = (slot + 1) & (size - 1)
                fresh += marks[slot] < mark
                common += first <= marks[slot] < mark
                slots[slot], marks[slot] = gram, mark
            total[row, side], distinct[row, side], shared[row] = count, fresh, common
    return total, distinct, shared
