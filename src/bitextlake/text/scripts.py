"""Counts of a text's characters by kind and script."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from fontTools.unicodedata import Scripts

from bitextlake.text.buffers import Array, compiled, next_point, unpack
from bitextlake.text.categories import by_category
from bitextlake.text.han import han_scripts

# About how many Latin letters a character of these scripts stands for, in tenths.
_WEIGHTS = {"Hani": 30, "Hira": 15, "Kana": 15, "Hang": 22, "Ethi": 18, "Arab": 12, "Hebr": 13}
_SEPARATORS = ",;|/·•،、，；｜・"
_OTHER, _SPACE, _LETTER, _DIGIT, _SEPARATOR = range(5)
_HAN, _KANA, _HANGUL, _LATIN = 1, 2, 3, 4
# Kana or hangul make a text Japanese or Korean if they weigh a part in so many of its Han. Less is a borrowed word.
_BORROWED_BELOW = 8


class Census(NamedTuple):
    """`letters` and `length` are in Latin letters. `length` also counts digits."""

    script: pa.Array
    non_latin: pa.Array
    chars: Array
    letters: Array
    length: Array
    letter_share: Array
    items: Array


def census(texts: pa.Array, language: str | None = None) -> Census:
    """`items` is the number of stretches with letters between commas and their kin.

    `language` is the expected one. It matters only for the script of Japanese or Korean in Chinese characters.
    """
    names, scripts, kinds, weights = _tables()
    native = {"ja": _KANA, "ko": _HANGUL}.get(language or "", 0)
    counts = _count(*unpack(texts), scripts, kinds, weights, len(names), native)
    best, is_latin, chars, tenths, letters, digits, spaces, items = counts.T
    non_latin = names.take(pa.array(best, mask=best == 0))
    if (is_han := best == _HAN).any():
        non_latin = pc.replace_with_mask(non_latin, is_han, pa.array(han_scripts(texts.filter(is_han), language)))
    script = pc.if_else(is_latin > 0, "Latn", non_latin)
    others = chars - spaces - letters
    share = tenths / np.maximum(tenths + 10 * others, 1)
    return Census(script, non_latin, chars, tenths // 10, tenths // 10 + digits, share, items)


@cache
def _tables() -> tuple[pa.Array, Array, Array, Array]:
    # Japanese mixes three scripts, and goes by one name. Shared characters belong to script 0.
    merged = {"Hira": "Jpan", "Kana": "Jpan", "Zinh": "Zyyy", "Zzzz": "Zyyy"}
    values = [merged.get(name, name) for name in Scripts.VALUES]
    names = list(dict.fromkeys(["Zyyy", "Hani", "Jpan", "Hang", "Latn", *values]))
    spans = np.diff([*Scripts.RANGES, 0x110000])
    scripts = np.repeat([names.index(name) for name in values], spans).astype(np.uint8)
    weights = np.repeat([_WEIGHTS.get(name, 10) for name in Scripts.VALUES], spans).astype(np.uint8)
    kinds = by_category({"L": _LETTER, "M": _LETTER, "N": _DIGIT, "Z": _SPACE})
    kinds[list(map(ord, _SEPARATORS))] = _SEPARATOR
    return pa.array(names), scripts, kinds, weights


@compiled
def _count(data: Array, offsets: Array, scripts: Array, kinds: Array, weights: Array, known: int, native: int) -> Array:
    result = np.zeros((len(offsets) - 1, 8), np.int32)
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
        beside = _KANA if tally[_KANA] >= tally[_HANGUL] else _HANGUL
        if tally[beside] and (beside == native or tally[beside] * _BORROWED_BELOW >= tally[_HAN]):
            tally[beside] += tally[_HAN]
        latin, tally[0], tally[_LATIN] = tally[_LATIN], 0, 0
        best = np.argmax(tally)
        is_latin = latin > tally[best] or (latin == tally[best] and best > _LATIN)
        result[row] = (best, np.int64(is_latin), chars, tenths, letters, digits, spaces, items)
    return result


def main_script(texts: list[str], language: str | None = None) -> str | None:
    """That of most of the texts. Those without letters, or in characters that several scripts share, have no vote."""
    scripts = census(pa.array(texts, pa.string()), language).script.to_pylist()
    votes = Counter(script for script in scripts if script not in (None, "Hani"))
    return str(votes.most_common(1)[0][0]) if votes else None
