"""A side's key: its text case-folded, with only letters and marks kept."""

import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_digest

from bitextlake.text.buffers import Array, compiled, next_point, pack, unpack

# Letters and marks occur in planes 0 to 3, and as the variation selectors of plane 14.
_PLANES = (range(0x40000), range(0xE0000, 0xE1000))
# Case folding makes a character's UTF-8 at most this many times longer.
_GROWTH = 3


def keys(texts: pa.Array) -> pa.Array:
    """The key of each text. A text without letters is its own key."""
    return pack(*_fold(*unpack(texts), *_folding_table()))


def key_hashes(texts: pa.Array) -> pa.Array:
    """128 bits for each key: at ten billion keys, the chance of any false match is below 1e-18."""
    return pa.array(list(map(xxh3_128_digest, keys(texts).cast(pa.large_binary()).to_pylist())), pa.binary())


def token_counts(texts: pa.Array) -> Array:
    """Space-separated tokens in each normalised, non-empty text."""
    return _count_spaces(*unpack(texts)) + 1


@cache
def _folding_table() -> tuple[Array, Array, Array]:
    """For each code point: its part of a key as UTF-8 (bytes and offsets), and whether that has a letter."""
    lengths, letters = np.zeros(0x110001, np.int32), np.zeros(0x110000, np.bool_)
    parts = []
    for plane in _PLANES:
        for point in plane:
            part = chr(point).casefold()
            if part.isalpha():
                letters[point] = True
            elif len(part) > 1:
                part = "".join(c for c in part if unicodedata.category(c)[0] in "LM")
                letters[point] = any(map(str.isalpha, part))
            elif unicodedata.category(part)[0] != "M":
                continue
            parts.append(part.encode())
            lengths[point + 1] = len(parts[-1])
    return np.frombuffer(b"".join(parts), np.uint8), np.cumsum(lengths, dtype=np.int32), letters


@compiled
def _fold(data: Array, offsets: Array, folded: Array, starts: Array, letters: Array) -> tuple[Array, Array]:
    out = np.empty(_GROWTH * (offsets[-1] - offsets[0]), np.uint8)
    ends = np.zeros(len(offsets), np.int64)
    end = 0
    for row in range(len(offsets) - 1):
        at, has_letter = offsets[row], False
        while at < offsets[row + 1]:
            point, at = next_point(data, at)
            if point < 0x80:  # Without a branch on whether it is a letter, which cannot be predicted.
                lower = point | 0x20
                is_letter = (lower >= 0x61) & (lower <= 0x7A)
                out[np.uint64(end)] = lower
                end += int(is_letter)
                has_letter |= bool(is_letter)
                continue
            has_letter |= letters[point]
            for index in range(starts[point], starts[point + 1]):
                out[end] = folded[index]
                end += 1
        if not has_letter:
            end = ends[row] + offsets[row + 1] - offsets[row]
            out[ends[row] : end] = data[offsets[row] : offsets[row + 1]]
        ends[row + 1] = end
    return out[:end], ends


@compiled
def _count_spaces(data: Array, offsets: Array) -> Array:
    counts = np.zeros(len(offsets) - 1, np.int32)
    for row in range(len(counts)):
        count = 0
        for byte in data[offsets[row] : offsets[row + 1]]:
            count += byte == 32
        counts[row] = count
    return counts
