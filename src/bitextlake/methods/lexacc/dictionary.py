"""Translation tables by stem, in the form that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.methods.lexacc.words import code_points, hashes_of, stem_hashes, word_hashes
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged, row_numbers, starts_of


class Table(NamedTuple):
    """Stem n has the translations `stems[starts[n] : starts[n + 1]]`."""

    starts: Array
    stems: Array
    values: Array


class Stemmer:
    """Numbers the stems of one language that the dictionary has."""

    def __init__(self, words: pa.Array, function_words: Sequence[str], endings: Sequence[str], shortest: int) -> None:
        self._function_words, self._endings = hashes_of(function_words), hashes_of(endings)
        self._limits = (max(map(len, endings), default=0), shortest)
        self.known = np.unique(self._hashes(code_points(words.unique()))[0])

    def is_function_word(self, hashes: Array) -> Array:
        return np.isin(hashes, self._function_words)

    def stems(self, words: Ragged) -> Ragged:
        hashes, starts = self._hashes(words)
        places = np.searchsorted(self.known, hashes)
        is_known = self.known.take(places, mode="clip") == hashes if len(self.known) else np.zeros(len(hashes), bool)
        return Ragged(places[is_known].astype(np.int32), starts_of(row_numbers(starts)[is_known], len(starts) - 1))

    def _hashes(self, words: Ragged) -> tuple[Array, Array]:
        return stem_hashes(*words, self.is_function_word(word_hashes(*words)), self._endings, *self._limits)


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
