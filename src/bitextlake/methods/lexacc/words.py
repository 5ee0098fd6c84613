"""What the kernels know about each distinct word of a batch: its kind, its spelling and its stems."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array, compiled, unpack
from bitextlake.text.ragged import Ragged, row_numbers
from bitextlake.text.tokens import Tokens, with_point

CONTENT, FUNCTION, PUNCTUATION = range(3)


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

    @classmethod
    def of(
        cls, tokens: Tokens, lengths: Array, kinds: Array, digits: Array, hashes: Array, letters: Ragged, stems: Ragged
    ) -> Self:
        # A bit for each letter of a word. Words that differ in many bits cannot be spelt alike.
        sets = np.zeros(len(hashes), np.uint64)
        np.bitwise_or.at(sets, row_numbers(letters.starts), np.uint64(1) << (letters.values & 63))
        return cls(tokens.ids, tokens.offsets, lengths, kinds.astype(np.uint8), digits, hashes, *letters, sets, *stems)


def code_points(words: pa.Array) -> Ragged:
    data, offsets = unpack(words)
    data = data[offsets[0] : offsets[-1]]
    before = np.concatenate([[0], np.cumsum(data & 0xC0 != 0x80)])
    points = np.frombuffer(data.tobytes().decode().encode("utf-32-le"), np.uint32).copy()
    return Ragged(points, before[offsets - offsets[0]])


@compiled
def span_hash(points: Array, start: int, end: int) -> np.uint64:
    value = np.uint64(1)
    for index in range(start, end):
        value = with_point(value, points[index])
    return value


@compiled
def word_hashes(points: Array, starts: Array, longest: int = 2**30) -> Array:
    result = np.empty(len(starts) - 1, np.uint64)
    for word in range(len(result)):
        result[word] = span_hash(points, starts[word], min(starts[word + 1], starts[word] + longest))
    return result
