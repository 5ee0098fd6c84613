"""Phrases and n-grams as padded rows of word numbers."""

from typing import Any

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled

PAD = -1
START, END, UNKNOWN = range(3)
"""The first numbers of every vocabulary."""


@compiled
def mixed(key: Any, number: int) -> Any:
    """The key of a sequence, from that of its rest and its first number. That of the empty one is 0."""
    product = (np.uint64(key) + np.uint64(number + 1)) * np.uint64(0x9E3779B97F4A7C15)
    product = (product ^ product >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(product ^ product >> np.uint64(29))


@compiled
def _keys(rows: Array) -> Array:
    keys = np.zeros(len(rows), np.int64)
    for row in range(len(rows)):
        for column in range(rows.shape[1] - 1, -1, -1):
            if rows[row, column] != PAD:
                keys[row] = mixed(keys[row], rows[row, column])
    return keys


def keys_of(rows: Array) -> Array:
    """A 64-bit hash of each row, whichever side its padding is on."""
    return _keys(np.array(rows, np.int32, order="C"))


def groups(*columns: Array) -> tuple[Array, Array]:
    """Numbers the distinct rows of those columns together. Returns each row's number, and each number's first row."""
    if not (count := len(columns[0])):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    data = np.hstack([np.array(column, order="C").reshape(count, -1).view(np.uint8) for column in columns])
    rows = pa.Array.from_buffers(pa.binary(data.shape[1]), count, [None, pa.py_buffer(data)])
    numbers = rows.dictionary_encode().indices.to_numpy().astype(np.int64)
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def sums(numbers: Array, values: Array, count: int = 0) -> Array:
    """For each number, the sum of its rows of a matrix."""
    return np.stack([np.bincount(numbers, column, count) for column in values.T], axis=1)


def leaders(numbers: Array, *merits: Array) -> Array:
    """For each number, its row with the highest merits. The first of those counts most."""
    order = np.lexsort([*merits[::-1], numbers])
    return np.extract(np.diff(numbers[order], append=-1), order)


def ranks(numbers: Array, *merits: Array) -> Array:
    """Each row's place among those with its number, from 0 for the highest merits."""
    order = np.lexsort([*merits[::-1], numbers])
    places = np.empty(len(numbers), np.int64)
    places[order] = np.cumsum(np.bincount(numbers))[numbers[order]] - 1 - np.arange(len(numbers))
    return places
