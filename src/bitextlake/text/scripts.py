"""Counts of a text's characters by kind and script."""

import unicodedata
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from fontTools.unicodedata import Scripts

from bitextlake.text.buffers import Array, compiled, next_point, unpack

# About how many Latin letters a character of these scripts stands for, in tenths.
_WEIGHTS = {"Hani": 30, "Hira": 15, "Kana": 15, "Hang": 22, "Ethi": 18, "Arab": 12, "Hebr": 13}
_SEPARATORS = ",;|/·•،、，；｜・"
_OTHER, _SPACE, _LETTER, _DIGIT, _SEPARATOR = range(5)


class Census(NamedTuple):
    """`letters` and `length` are in Latin letters. `length` also counts digits."""

    script: pa.Array
    chars: Array
    letters: Array
    length: Array
    letter_share: Array
    items: Array


def census(texts: pa.Array) -> Census:
    """`items` is the number of stretches with letters between commas and their kin."""
    names, scripts, kinds, weights = _tables()
    best, chars, tenths, letters, digits, spaces, items = _count(*unpack(texts), scripts, kinds, weights, len(names)).T
    others = chars - spaces - letters
    share = tenths / np.maximum(tenths + 10 * others, 1)
    return Census(names.take(pa.array(best, mask=best == 0)), chars, tenths // 10, tenths // 10 + digits, share, items)


@cache
def _tables() -> tuple[pa.Array, Array, Array, Array]:
    # Japanese mixes three scripts, and goes by one name. Shared characters belong to script 0.
    merged = {"Hira": "Jpan", "Kana": "Jpan", "Zinh": "Zyyy", "Zzzz": "Zyyy"}
    values = [merged.get(name, name) for name in Scripts.VALUES]
    names = list(dict.fromkeys(["Zyyy", "Hani", "Jpan", *values]))
    spans = np.diff([*Scripts.RANGES, 0x110000])
    scripts = np.repeat([names.index(name) for name in values], spans).astype(np.uint8)
    weights = np.repeat([_WEIGHTS.get(name, 10) for name in Scripts.VALUES], spans).astype(np.uint8)
    kinds = np.zeros(0x110000, np.uint8)
    by_category = {"L": _LETTER, "M": _LETTER, "N": _DIGIT, "Z": _SPACE}
    kinds[:0x40000] = [by_category.get(unicodedata.category(chr(point))[0], _OTHER) for point in range(0x40000)]
    kinds[list(map(ord, _SEPARATORS))] = _SEPARATOR
    return pa.array(names), scripts, kinds, weights


@compiled
def _count(data: Array, offsets: Array, scripts: Array, kinds: Array, weights: Array, known: int) -> Array:
    result = np.zeros((len(offsets) - 1, 7), np.int32)
    tally = np.zeros(known, np.int32)
    for row in range(len(result)):
        tally[:] = 0
        at, chars, tenths, letters, digits, spaces, items, in_item = offsets[row], 0, 0, 0, 0, 0, 0, False
        while at < offsets[row + 1]:
            point, at = next_point(data, at)
            kind = kinds[np.uint64(point)]
            is_letter = kind == _LETTER  # Sums take the place of branches, which could not be predicted.
            weight = weights[np.uint64(point)] * is_letter
            tally[scripts[np.uint64(point)]] += weight
            chars += 1
            tenths += weight
            letters += is_letter
            digits += kind == _DIGIT
            spaces += kind == _SPACE
            items += is_letter & ~in_item
            in_item = is_letter | in_item & (kind != _SEPARATOR)
        if tally[2]:  # Han beside kana is Japanese.
            tally[2] += tally[1]
        tally[0] = 0
        result[row] = (np.argmax(tally), chars, tenths, letters, digits, spaces, items)
    return result


def main_script(texts: list[str]) -> str | None:
    """That of most of the texts. Chinese is `Hans` or `Hant`, by which of two old character sets has more of it."""
    [(script, _)] = Counter(census(pa.array(texts, pa.string())).script.to_pylist()).most_common(1)
    if script != "Hani":
        return script and str(script)
    simplified, traditional = (len("".join(texts).encode(name, "ignore")) for name in ("gb2312", "big5"))
    return "Hant" if traditional > simplified else "Hans"
