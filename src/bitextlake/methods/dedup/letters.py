"""Lengths of keys that are fair across scripts, and a rolling hash that counts letters in the same way."""

from typing import Any

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, next_point, unpack
from bitextlake.text.grams import longest, mix

BASE = np.uint64(0x9E3779B97F4A7C15)


def letter_counts(keys: pa.Array) -> Array:
    """The length of each key as the limits count it."""
    return hashes_and_lengths(keys)[1]


def hashes_and_lengths(keys: pa.Array) -> tuple[Array, Array]:
    return _hash_whole(*unpack(keys))


@compiled
def _weight(point: Any) -> int:
    """A Chinese character says about as much as three letters, and a Korean or Ethiopic syllable as two."""
    if 0x3400 <= point <= 0x9FFF or 0xF900 <= point <= 0xFAFF or 0x20000 <= point <= 0x3FFFF:
        return 3
    return 2 if 0xAC00 <= point <= 0xD7A3 or 0x1200 <= point <= 0x137F else 1


@compiled
def hash_prefixes(data: Array, start: int, end: int, prefixes: Array, length: int) -> int:
    """Goes on from `prefixes[length]`, with each character as often as its weight. Returns the new length.

    No character weighs more than its bytes, so the bytes say how much room is needed.
    """
    rolling = prefixes[length]
    while start < end:
        point, start = next_point(data, start)
        for _ in range(_weight(point)):
            rolling, length = rolling * BASE + np.uint64(point), length + 1
            prefixes[np.uint64(length)] = rolling
    return length


@compiled
def _hash_whole(data: Array, offsets: Array) -> tuple[Array, Array]:
    prefixes = np.zeros(longest(offsets) + 1, np.uint64)
    hashes, lengths = np.empty(len(offsets) - 1, np.uint64), np.empty(len(offsets) - 1, np.int64)
    for row in range(len(hashes)):
        lengths[row] = hash_prefixes(data, offsets[row], offsets[row + 1], prefixes, 0)
        hashes[row] = mix(prefixes[lengths[row]])
    return hashes, lengths
