"""How a text is built, whatever its words: its sentences, numbers and list items, and how it ends."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, next_point, unpack
from bitextlake.text.categories import by_category

_OTHER, _LOWER, _UPPER, _CASELESS, _DIGIT, _SPACE, _DOT, _STOP, _ELLIPSIS, _COMMA, _QUOTE, _SYMBOL, _FIELD = range(13)
_MARKS = {
    _SPACE: " ",
    _DOT: ".",
    _STOP: "!?。！？．｡؟۔।॥።፧။។։\u037e",
    _ELLIPSIS: "…⋯",
    _COMMA: ",;·•،、，；",
    _QUOTE: "\"'”“’‘„‚»«›‹)」』）》",
    _SYMBOL: "$[]|=_<+#",
    _FIELD: "%{",
}
_P, _COLON = b"p:"
_SHORTEST_SURE_WORD = 4
"""A dot after fewer small letters may end an abbreviation."""
_NUMBERS_APART = 3
"""Digits that are nearer to each other may be one number."""


class Shape(NamedTuple):
    """What can be miscounted has a lower and an upper bound. `5 000` is one number or two, and `Dr. No` may break."""

    least_breaks: Array
    most_breaks: Array
    least_numbers: Array
    most_numbers: Array
    commas: Array
    spaces: Array
    humps: Array
    """Capitals that follow a small letter, as in `onSale`."""
    inner_dots: Array
    """Dots just before a small letter, as in an address."""
    chars: Array
    symbols: Array
    """What prose seldom has: the characters of programs, `a;b`, `2px`, `''`, and a colon after the first word."""
    is_cased: Array
    starts_small: Array
    ends_in_stop: Array
    ends_in_ellipsis: Array


def shape_of(texts: pa.Array) -> Shape:
    counts = _count(*unpack(texts), _kinds())
    return Shape(*counts[:10], *(counts[10:] > 0))


@cache
def _kinds() -> Array:
    kinds = by_category({"Ll": _LOWER, "Lu": _UPPER, "Lt": _UPPER, "Lo": _CASELESS, "Nd": _DIGIT})
    kinds[0x10D0:0x1100] = _CASELESS  # Georgian has capitals, but starts no sentence with one.
    for kind, marks in _MARKS.items():
        kinds[list(map(ord, marks))] = kind
    return kinds


@compiled
def _count(data: Array, offsets: Array, kinds: Array) -> Array:
    result = np.zeros((14, len(offsets) - 1), np.int32)
    for row in range(len(offsets) - 1):
        sure = breaks = numbers = runs = commas = spaces = humps = dots = chars = symbols = caseless = small = word = 0
        gap = _NUMBERS_APART
        # `before` is the previous character's kind, and `last` passes over spaces and quotes.
        at, before, last, first = offsets[row], _SPACE, _OTHER, _OTHER
        while at < offsets[row + 1]:
            point, at = next_point(data, at)
            kind = kinds[np.uint64(point)]
            chars += 1
            if kind == _LOWER and before == _LOWER:
                small += 1
                continue
            gap += 1
            if kind == _SPACE:
                spaces += 1
            elif kind == _DOT:
                word = small if before == _LOWER else 0
                last = _ELLIPSIS if before == _DOT else _DOT
            elif kind == _QUOTE:
                symbols += before == _QUOTE
            else:
                if _LOWER <= kind <= _DIGIT:
                    if _DOT <= last <= _ELLIPSIS:
                        breaks += 1
                        is_end = last == _STOP or (last == _DOT and word >= _SHORTEST_SURE_WORD and before == _SPACE)
                        sure += is_end and _UPPER <= kind <= _CASELESS
                        dots += before == _DOT and kind == _LOWER
                    symbols += (before == _DIGIT and point == _P) or (before == _COMMA and kind <= _UPPER)
                    commas += last == _COMMA and kind != _DIGIT
                    humps += kind == _UPPER and before == _LOWER
                    caseless += kind == _CASELESS
                    small = 1
                    if kind == _DIGIT:
                        runs += before != _DIGIT
                        numbers += gap >= _NUMBERS_APART
                        gap = 0
                symbols += kind >= _SYMBOL or (point == _COLON and spaces <= 1)
                if kind == _FIELD:  # The figures of %2$s and {0} are no numbers.
                    gap = 0
                first = first or kind
                last = kind
            if kind == _LOWER:
                gap = _NUMBERS_APART
            before = kind
        counts = (sure, breaks, numbers, runs, commas, spaces, humps, dots, chars, symbols)
        for index in range(len(counts)):
            result[index, row] = counts[index]
        result[10, row], result[11, row] = caseless == 0, first == _LOWER
        result[12, row], result[13, row] = _DOT <= last <= _STOP, last == _ELLIPSIS
    return result
