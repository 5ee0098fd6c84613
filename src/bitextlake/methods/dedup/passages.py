"""Finds the texts that share a run of letters with a test set, wherever either of the two is cut into lines.

The index has a hash of every window of `shortest` letters in the test text. A stretch of a text is known if all of its
windows are. It matches if it is the whole text, if it holds a whole test sentence, or if it has `passage` letters.
The cost of a text does not depend on how often the test text repeats itself.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from bitextlake.methods.dedup.letters import BASE, hash_prefixes, hashes_and_lengths
from bitextlake.methods.dedup.matches import CONTAINS, PART, PASSAGE, Matches
from bitextlake.text.buffers import Array, compiled, unpack
from bitextlake.text.grams import longest, mix

_BITS_PER_HASH = 16


class _Hashes(NamedTuple):
    """Sorted hashes, and the first test line that has each."""

    values: Array
    lines: Array

    @classmethod
    def of(cls, values: Array, lines: Array) -> Self:
        order = np.argsort(values)
        values, lines = values[order], lines[order].astype(np.int32, copy=False)
        del order  # It is as large as the result.
        firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])
        return cls(values[firsts], np.minimum.reduceat(lines, firsts))


class PassageIndex(NamedTuple):
    """`powers` are those of the rolling hash's base."""

    windows: _Hashes
    sentences: _Hashes
    bloom: Array
    shortest: int
    passage: int
    powers: Array

    @classmethod
    def of(cls, lines: pa.Array, sentences: pa.Array, sentence_lines: Array, shortest: int, passage: int) -> Self:
        """All the texts are keys. `lines` are read as one running text, and `sentence_lines` places each sentence."""
        powers = np.array([pow(int(BASE), exponent, 2**64) for exponent in range(passage)], np.uint64)
        windows = _Hashes.of(*_hash_windows(*unpack(lines), shortest, powers))
        hashes, lengths = hashes_and_lengths(sentences)
        is_wanted = (lengths >= shortest) & (lengths < passage)  # A longer one is found as a passage.
        whole = _Hashes.of(hashes[is_wanted], sentence_lines[is_wanted])
        # Nearly every window of a corpus is unknown, and a Bloom filter says so more quickly than a search.
        known = np.concatenate([windows.values, whole.values])
        bloom = _bloom_filter(known, 2 ** (len(known) * _BITS_PER_HASH // 64).bit_length())
        return cls(windows, whole, bloom, shortest, passage, powers)

    def find(self, texts: pa.Array) -> Matches:
        """A match's `similarity` is the share of the text that is known."""
        row, line, kind, known_letters, letters = _find(*unpack(texts), self).reshape(-1, 5).T
        return Matches(row, line, kind, known_letters / letters)


@compiled
def _hash_windows(data: Array, offsets: Array, width: int, powers: Array) -> tuple[Array, Array]:
    """Every window of the running text, and the line in which it starts."""
    size = offsets[-1] - offsets[0]
    hashes, lines, length = np.zeros(size + 1, np.uint64), np.empty(size, np.int32), 0
    for line in range(len(offsets) - 1):
        start, length = length, hash_prefixes(data, offsets[line], offsets[line + 1], hashes, length)
        lines[start:length] = line
    count = max(0, length - width + 1)
    for at in range(count):
        hashes[at] = mix(hashes[at + width] - hashes[at] * powers[width])
    return hashes[:count], lines[:count]


@compiled
def _filter_place(value: Any, words: int) -> tuple[Any, Any]:
    """The word of the filter that stands for a hash, and its three bits there."""
    one, six_bits = np.uint64(1), np.uint64(63)
    first, second, third = value >> np.uint64(58), value >> np.uint64(52) & six_bits, value >> np.uint64(46) & six_bits
    return value & np.uint64(words - 1), one << first | one << second | one << third


@compiled
def _bloom_filter(hashes: Array, words: int) -> Array:
    bloom = np.zeros(words, np.uint64)
    for value in hashes:
        word, bits = _filter_place(value, words)
        bloom[word] |= bits
    return bloom


@compiled
def _line_of(value: Any, hashes: _Hashes) -> int:
    at = np.searchsorted(hashes.values, value)
    return int(hashes.lines[at]) if at < len(hashes.values) and hashes.values[at] == value else -1


@compiled
def _find(data: Array, offsets: Array, index: PassageIndex) -> Array:
    """Five numbers for each find: the row, the line, the kind, the letters of the stretch and those of the row."""
    prefixes, lines = np.zeros(longest(offsets) + 1, np.uint64), np.empty(longest(offsets) + 1, np.int64)
    numbers: list[Any] = [np.int64(0)][:0]
    bloom, shortest, passage, power = index.bloom, index.shortest, index.passage, index.powers[index.shortest]
    for row in range(len(offsets) - 1):
        length = hash_prefixes(data, offsets[row], offsets[row + 1], prefixes, 0)
        count, first = length - shortest + 1, 0
        for at in range(count + 1):
            if at < count:
                value = mix(prefixes[np.uint64(at + shortest)] - prefixes[np.uint64(at)] * power)
                word, bits = _filter_place(value, len(bloom))
                if bloom[word] & bits == bits:
                    lines[at] = _line_of(value, index.windows)
                    if lines[at] >= 0:
                        continue
            if at > first:  # The windows from `first` up to this one are known.
                end = at + shortest - 1
                finds = _sentences_in(prefixes[first : end + 1], min(passage, length), index)
                if end - first == length or end - first >= passage:
                    kind, step = PART if end - first == length else PASSAGE, passage - shortest + 1
                    # A window names the first line that has it, so the last line named is the one that has them all.
                    finds += [(lines[part : min(part + step, at)].max(), kind) for part in range(first, at, step)]
                for line, kind in finds:
                    numbers += [np.int64(row), line, kind, end - first, length]
            first = at + 1
    return np.array(numbers, np.int64)


@compiled
def _sentences_in(prefixes: Array, limit: int, index: PassageIndex) -> list[tuple[Any, Any]]:
    """The line and the kind for each sentence that has fewer letters than `limit`."""
    contained = [(np.int64(0), np.int64(0))][:0]
    bloom, shortest, powers = index.bloom, index.shortest, index.powers
    for start in range(len(prefixes) - shortest):
        for size in range(shortest, min(limit, len(prefixes) - start)):
            value = mix(prefixes[start + size] - prefixes[start] * powers[size])
            word, bits = _filter_place(value, len(bloom))
            line = _line_of(value, index.sentences) if bloom[word] & bits == bits else -1
            if line >= 0:
                contained.append((np.int64(line), np.int64(CONTAINS)))
    return contained
