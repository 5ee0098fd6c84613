"""Cuts texts into words, numbers and punctuation marks, in any script."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from fontTools.unicodedata import Scripts

from bitextlake.text.buffers import Array, compiled, next_point, pack, unpack

SPACE, LETTER, DIGIT, MARK, SYMBOL, NUMBER_MARK, UNSPACED, HAN = range(8)

_UNSPACED_SCRIPTS = {"Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Yiii"}
SEGMENTED = {"zh", "yue", "wuu"}


class Tokens(NamedTuple):
    """`ids` are places in `words`, the distinct tokens. Text n has those from `offsets[n]` to `offsets[n + 1]`."""

    words: pa.Array
    ids: Array
    offsets: Array

    @classmethod
    def of(cls, tokens: pa.Array, offsets: Array) -> "Tokens":
        encoded = tokens.dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy().copy(), offsets)


def tokenise(texts: pa.Array, language: str) -> Tokens:
    """In lower case. Chinese is cut into words, and the other scripts without spaces into characters."""
    if language in SEGMENTED:
        import rjieba  # noqa: PLC0415

        texts = pa.array([" ".join(rjieba.cut(text)) for text in _tight(texts).to_pylist()], pa.large_string())
    data, ends, offsets = _cut(*unpack(lowered(texts, language)), character_kinds(), language in SEGMENTED)
    return Tokens.of(pack(data, ends), offsets)


def lowered(texts: pa.Array, language: str) -> pa.Array:
    """Romanian is written with cedillas as often as with the commas that it should have."""
    texts = pc.utf8_lower(texts)
    return pc.replace_substring(pc.replace_substring(texts, "ş", "ș"), "ţ", "ț") if language == "ro" else texts


def _tight(texts: pa.Array) -> pa.Array:
    """Chinese that another tool has segmented is segmented like any other."""
    for _ in range(2):  # Matches cannot overlap.
        texts = pc.replace_substring_regex(texts, r"(\p{Han}) (\p{Han})", r"\1\2")
    return texts


@cache
def character_kinds() -> Array:
    by_category = {"L": LETTER, "M": MARK, "N": LETTER, "Z": SPACE, "C": SPACE}
    categories = [unicodedata.category(chr(point)) for point in range(0x32400)]
    kinds = np.full(0x110000, SPACE, np.uint8)
    kinds[: len(categories)] = [DIGIT if name == "Nd" else by_category.get(name[0], SYMBOL) for name in categories]
    by_script = [
        HAN if name == "Hani" else UNSPACED if name in _UNSPACED_SCRIPTS else LETTER for name in Scripts.VALUES
    ]
    kinds = np.where(kinds == LETTER, np.repeat(by_script, np.diff([*Scripts.RANGES, 0x110000])), kinds)
    kinds[list(map(ord, ".,:"))] = NUMBER_MARK
    kinds[[0x200C, 0x200D]] = MARK  # Joiners are spelling.
    return kinds.astype(np.uint8)


@compiled
def _cut(data: Array, offsets: Array, kinds: Array, han_has_words: bool) -> tuple[Array, Array, Array]:
    out = np.empty(offsets[-1] - offsets[0], np.uint8)
    ends, firsts = np.zeros(len(out) + 1, np.int64), np.zeros(len(offsets), np.int64)
    size = count = 0
    for row in range(len(offsets) - 1):
        at, before = offsets[row], SPACE
        while at < offsets[row + 1]:
            start = at
            point, at = next_point(data, at)
            kind = int(kinds[np.uint64(point)])
            if kind == NUMBER_MARK:
                is_inside = before == DIGIT and at < offsets[row + 1] and 0x30 <= data[at] <= 0x39
                kind = DIGIT if is_inside else SYMBOL
            if kind == MARK and before != SPACE:
                kind = before
            elif kind != SPACE:
                goes_on = kind == before and (kind <= DIGIT or (kind == HAN and han_has_words))
                count += not goes_on
            if kind != SPACE:
                for index in range(start, at):
                    out[size] = data[index]
                    size += 1
                ends[count] = size
            before = kind
        firsts[row + 1] = count
    return out[:size], ends[: count + 1], firsts
