"""What the kernels know about each distinct word of a batch: its kind, its spelling and its stems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, unpack
from bitextlake.text.ragged import Ragged

CONTENT, FUNCTION, PUNCTUATION = range(3)

_PRIME = np.uint64(0x9E3779B97F4A7C15)


class Sentences(NamedTuple):
    """Sentence n has the words `ids[offsets[n] : offsets[n + 1]]`. Fields after `lengths` describe the words."""

    ids: Array
    offsets: Array
    lengths: Array
    kinds: Array
    has_digit: Array
    hashes: Array
    letters: Array
    letter_starts: Array
    letter_sets: Array
    stems: Array
    stem_starts: Array


def code_points(words: pa.Array) -> Ragged:
    data, offsets = unpack(words)
    data = data[offsets[0] : offsets[-1]]
    before = np.concatenate([[0], np.cumsum(data & 0xC0 != 0x80)])
    return Ragged(
        np.frombuffer(data.tobytes().decode().encode("utf-32-le"), np.uint32).copy(), before[offsets - offsets[0]]
    )


def hashes_of(words: Sequence[str]) -> Array:
    """Sorted, for `place_in`."""
    return np.unique(word_hashes(*code_points(pa.array(words, pa.string()))))


@compiled
def span_hash(points: Array, start: int, end: int) -> np.uint64:
    value = np.uint64(1)
    for index in range(start, end):
        value = (value ^ np.uint64(points[index])) * _PRIME
        value ^= value >> np.uint64(32)
    return value


@compiled
def word_hashes(points: Array, starts: Array, longest: int = 2**30) -> Array:
    result = np.empty(len(starts) - 1, np.uint64)
    for word in range(len(result)):
        result[word] = span_hash(points, starts[word], min(starts[word + 1], starts[word] + longest))
    return result


@compiled
def letter_sets(points: Array, starts: Array) -> Array:
    """A bit for each letter of a word. Words that differ in many bits cannot be spelt alike."""
    result = np.zeros(len(starts) - 1, np.uint64)
    for word in range(len(result)):
        for index in range(starts[word], starts[word + 1]):
            result[word] |= np.uint64(1) << np.uint64(points[index] & 63)
    return result


@compiled
def place_in(hashes: Array, value: np.uint64) -> int:
    """-1 if it is absent."""
    at = int(np.searchsorted(hashes, value))
    return at if at < len(hashes) and hashes[at] == value else -1


@compiled
def stem_hashes(
    points: Array, starts: Array, is_fixed: Array, endings: Array, longest_ending: int, shortest_stem: int
) -> tuple[Array, Array]:
    """Each word, and then what is left of it without each ending that it has. `is_fixed` words have no endings."""
    out = np.empty((len(starts) - 1) * (longest_ending + 1), np.uint64)
    firsts = np.zeros(len(starts), np.int64)
    count = 0
    for word in range(len(starts) - 1):
        start, end = starts[word], starts[word + 1]
        out[count] = span_hash(points, start, end)
        count += 1
        for length in range(1, 0 if is_fixed[word] else min(longest_ending, end - start - shortest_stem) + 1):
            if place_in(endings, span_hash(points, end - length, end)) >= 0:
                out[count] = span_hash(points, start, end - length)
                count += 1
        firsts[word + 1] = count
    return out[:count], firsts
