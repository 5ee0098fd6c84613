"""Tables with a value for each character, by its Unicode category, for compiled kernels to look up."""

import unicodedata
from collections.abc import Mapping
from functools import cache

import numpy as np

from bitextlake.text.buffers import Array

_USED = 0x32400
"""The higher code points are unassigned, tags, selectors or for private use."""


def by_category(values: Mapping[str, int]) -> Array:
    """A new table. A key is a category, such as `Lu`, or its first letter. Other characters have 0."""
    names, places = _categories()
    table = np.zeros(0x110000, np.uint8)
    table[:_USED] = np.array([values.get(name, values.get(name[0], 0)) for name in names], np.uint8)[places]
    return table


@cache
def _categories() -> tuple[list[str], Array]:
    """Their names, and each character's place among those."""
    found = list(map(unicodedata.category, map(chr, range(_USED))))
    places = {name: place for place, name in enumerate(set(found))}
    return list(places), np.fromiter(map(places.__getitem__, found), np.uint8, _USED)
