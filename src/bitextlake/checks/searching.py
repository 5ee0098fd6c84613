"""Looks at both sides of many pairs."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, mask


def matching(texts: pa.Array, pattern: str, asked: Array) -> Array:
    """Those of the asked rows that match."""
    found = asked.copy()
    if asked.any():
        found[asked] = mask(pc.match_substring_regex(texts.filter(asked), pattern))
    return found


def either_matches(sources: pa.Array, targets: pa.Array, pattern: str, asked: Array | None = None) -> Array:
    """Arrow compiles a pattern anew in each call, so both sides go into one, and no rows into none."""
    if asked is not None:
        found = asked.copy()
        found[asked] = either_matches(sources.filter(asked), targets.filter(asked), pattern)
        return found
    if not len(sources):
        return np.zeros(0, np.bool_)
    found = mask(pc.match_substring_regex(pa.concat_arrays([sources, targets.cast(sources.type)]), pattern))
    return np.asarray(found[: len(sources)] | found[len(sources) :])


def confirmed(sources: pa.Array, targets: pa.Array, suspects: Array, holds: Callable[[str, str], bool]) -> Array:
    """The suspects of which a slow test holds."""
    result = suspects.copy()
    result[suspects] = list(map(holds, sources.filter(suspects).to_pylist(), targets.filter(suspects).to_pylist()))
    return result
