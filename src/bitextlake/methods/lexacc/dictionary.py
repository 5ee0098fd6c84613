"""Translation tables by stem, in the form that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.methods.lexacc.words import code_points, span_hash, word_hashes
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged, row_numbers, starts_of

_LONGEST_PART = 20


class Table(NamedTuple):
    """Stem n has the translations `stems[starts[n] : starts[n + 1]]`."""

    starts: Array
    stems: Array
    values: Array


class Stemmer:
    """Numbers the stems of one language that the dictionary has."""

    def __init__(self, words: pa.Array, function_words: pa.Array, endings: pa.Array, shortest: int) -> None:
        self._function_words = word_hashes(*code_points(function_words))
        points, starts = code_points(endings)
        self._endings = np.unique(word_hashes(points, starts))
        self._limits = (int(np.diff(starts).max(initial=0)), shortest)
        self.known = np.unique(self._hashes(code_points(words.unique()))[0])

    def is_function_word(self, hashes: Array) -> Array:
        return np.isin(hashes, self._function_words)

    def stems(self, words: Ragged) -> Ragged:
        hashes, starts = self._hashes(words)
        places = np.searchsorted(self.known, hashes)
        is_known = self.known.take(places, mode="clip") == hashes if len(self.known) else np.zeros(len(hashes), bool)
        return Ragged(places[is_known].astype(np.int32), starts_of(row_numbers(starts)[is_known], len(starts) - 1))

    def stems_or_parts(self, words: Ragged, shortest: Array) -> Ragged:
        """A word without a known stem may be a compound. It gets its longest known beginning and end."""
        return Ragged(*_with_parts(*self.stems(words), words, shortest, self.known))

    def _hashes(self, words: Ragged) -> tuple[Array, Array]:
        return _stem_hashes(*words, self.is_function_word(word_hashes(*words)), self._endings, *self._limits)


def stemmed_table(words: Sequence[pa.Array], values: Array, stemmers: Sequence[Stemmer]) -> Table:
    """Each entry under every stem of its word and every stem of its translation. The largest value wins."""
    entries, ends = np.arange(len(values)), list[Array]()
    for side, stemmer in zip(words, stemmers, strict=True):
        encoded = side.dictionary_encode()
        stems, starts = stemmer.stems(code_points(encoded.dictionary))
        word = encoded.indices.to_numpy()[entries]
        counts = np.diff(starts)[word]
        nth = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        ends = [*(np.repeat(earlier, counts) for earlier in ends), stems[np.repeat(starts[word], counts) + nth]]
        entries = np.repeat(entries, counts)
    keys, values = ends[0].astype(np.int64) << 32 | ends[1], values[entries]
    order = np.lexsort((-values, keys))
    order = order[np.diff(keys[order], prepend=-1) != 0]
    return Table(starts_of(ends[0][order], len(stemmers[0].known)), ends[1][order], values[order].astype(np.float32))


@compiled
def _place_in(hashes: Array, value: np.uint64) -> int:
    """-1 if it is absent."""
    at = int(np.searchsorted(hashes, value))
    return at if at < len(hashes) and hashes[at] == value else -1


@compiled
def _stem_hashes(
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
            if _place_in(endings, span_hash(points, end - length, end)) >= 0:
                out[count] = span_hash(points, start, end - length)
                count += 1
        firsts[word + 1] = count
    return out[:count], firsts


@compiled
def _with_parts(stems: Array, starts: Array, words: Ragged, shortest: Array, known: Array) -> tuple[Array, Array]:
    out, firsts = np.empty(len(stems) + 2 * len(starts), np.int32), np.zeros(len(starts), np.int64)
    count = 0
    for word in range(len(starts) - 1):
        for at in range(starts[word], starts[word + 1]):
            out[count] = stems[at]
            count += 1
        start, end = words.starts[word], words.starts[word + 1]
        for from_end in range(2 * (count == firsts[word])):
            for length in range(min(end - start - 1, _LONGEST_PART), shortest[word] - 1, -1):
                first = end - length if from_end else start
                out[count] = _place_in(known, span_hash(words.values, first, first + length))
                if out[count] >= 0:
                    count += 1
                    break
        firsts[word + 1] = count
    return out[:count], firsts
