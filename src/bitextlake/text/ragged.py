"""Rows of different lengths in one array, as compiled kernels take them."""

from typing import NamedTuple

import numpy as np

from bitextlake.text.buffers import Array


class Ragged(NamedTuple):
    """Row n is `values[starts[n] : starts[n + 1]]`."""

    values: Array
    starts: Array


def row_numbers(starts: Array) -> Array:
    """For each value, its row."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def starts_of(rows: Array, count: int) -> Array:
    """The `starts` of values that are sorted by their rows."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))])
