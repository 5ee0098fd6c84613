"""Rows of different lengths in one array, as compiled kernels take them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array


class Ragged(NamedTuple):
    """Row n is `values[starts[n] : starts[n + 1]]`."""

    values: Array
    starts: Array

    @classmethod
    def of(cls, lists: pa.Array) -> "Ragged":
        starts = lists.offsets.to_numpy().astype(np.int64)
        return cls(lists.flatten().to_numpy().copy(), starts - starts[0])

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[int]], dtype: Any) -> "Ragged":
        return cls(np.fromiter(chain.from_iterable(rows), dtype), np.cumsum([0, *map(len, rows)]))

    def rows(self, start: int, end: int) -> "Ragged":
        starts = self.starts[start : end + 1]
        return Ragged(self.values[starts[0] : starts[-1]], starts - starts[0])

    def where(self, is_kept: Array) -> "Ragged":
        """Every row, with only those values."""
        return Ragged(self.values[is_kept], np.concatenate([[0], np.cumsum(is_kept)])[self.starts])

    def lists(self) -> pa.Array:
        return pa.ListArray.from_arrays(self.starts.astype(np.int32), self.values)


def row_numbers(starts: Array) -> Array:
    """For each value, its row."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def starts_of(rows: Array, count: int) -> Array:
    """The `starts` of values that are sorted by their rows."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))])
