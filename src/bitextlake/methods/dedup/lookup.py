"""Finds, for any number of texts, the similar ones of a small set of sentences. Unlike LSH, it misses none.

A text whose similarity to a sentence reaches t lacks at most a share 1 - t of the sentence's grams. So the
index holds twice that share of each sentence's grams, the rarest ones, and a text is compared with the sentence
only if it has enough of those.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.methods.dedup.matches import EXACT, FUZZY, NEAR, Matches
from bitextlake.text.buffers import Array, compiled, mask, unpack
from bitextlake.text.grams import hash_grams, jaccard, longest
from bitextlake.text.keys import keys


class _Grams(NamedTuple):
    """The indexed grams in order, each with the sentence that owns it. `starts` locates them by their top bits."""

    values: Array
    owners: Array
    starts: Array
    shift: np.uint64


class SentenceIndex:
    """Sentences and texts are normalised. Empty sentences match nothing."""

    def __init__(self, sentences: pa.Array, threshold: float) -> None:
        self._threshold = threshold
        self._sentences = sentences.cast(pa.large_string())
        self.keys = keys(sentences)
        # Of sentences that are the same, only the first is indexed.
        firsts = np.unique(sentences.dictionary_encode().indices.to_numpy(), return_index=True)[1]
        self._positions = firsts[mask(pc.not_equal(sentences.take(firsts), ""))]
        owners, grams = _distinct_grams(*unpack(self.keys.take(self._positions)))

        _, which, frequency = np.unique(grams, return_inverse=True, return_counts=True)
        order = np.lexsort((frequency[which], owners))
        self._sizes = np.bincount(owners, minlength=len(self._positions))
        may_lack = (self._sizes * (1 - threshold) + 1e-6).astype(np.int64)
        indexed = np.minimum(self._sizes, 2 * may_lack + 1)
        self._needed = indexed - may_lack
        place = np.arange(len(order)) - np.repeat(np.cumsum(self._sizes) - self._sizes, self._sizes)
        chosen = order[place < np.repeat(indexed, self._sizes)]

        chosen = chosen[np.argsort(grams[chosen], kind="stable")]
        shift = 62 - len(chosen).bit_length()
        starts = np.searchsorted(grams[chosen] >> np.uint64(shift), np.arange(2 ** (64 - shift) + 1, dtype=np.uint64))
        self._grams = _Grams(grams[chosen], owners[chosen], starts.astype(np.int32), np.uint64(shift))

    def find(self, texts: pa.Array, text_keys: pa.Array) -> Matches:
        """`text_keys` has the keys of the texts. A `line` is the first of the sentences that are the same."""
        rows, owners = _candidates(*unpack(text_keys), self._grams, self._needed, self._sizes, self._threshold)
        sentences = self._positions[owners]
        ours, theirs = text_keys.take(rows), self.keys.take(sentences)
        similarity = jaccard(ours, theirs)
        same_text = mask(pc.equal(texts.take(rows).cast(pa.large_string()), self._sentences.take(sentences)))
        kind = np.select([same_text, mask(pc.equal(ours, theirs))], [EXACT, NEAR], FUZZY)
        is_close = similarity >= self._threshold
        return Matches(rows[is_close], sentences[is_close], kind[is_close], similarity[is_close])


@compiled
def _distinct_grams(data: Array, offsets: Array) -> tuple[Array, Array]:
    points, grams = np.empty(longest(offsets), np.uint64), np.empty(longest(offsets), np.uint64)
    owners, distinct = np.empty(offsets[-1] - offsets[0], np.int32), np.empty(offsets[-1] - offsets[0], np.uint64)
    end = 0
    for row in range(len(offsets) - 1):
        ordered = grams[: hash_grams(data, offsets[row], offsets[row + 1], points, grams)]
        ordered.sort()
        for at in range(len(ordered)):
            if not at or ordered[at] != ordered[at - 1]:
                owners[end], distinct[end] = row, ordered[at]
                end += 1
    return owners[:end], distinct[:end]


@compiled
def _candidates(
    data: Array, offsets: Array, index: _Grams, needed: Array, sizes: Array, threshold: float
) -> tuple[Array, Array]:
    known, owners, starts, shift = index
    points, grams = np.empty(longest(offsets), np.uint64), np.empty(longest(offsets), np.uint64)
    hits, last_row = np.zeros(len(needed), np.int64), np.full(len(needed), -1, np.int64)
    rows, sentences = [np.int64(0)][:0], [np.int64(0)][:0]
    for row in range(len(offsets) - 1):
        count = hash_grams(data, offsets[row], offsets[row + 1], points, grams)
        for gram in grams[:count]:
            slot = np.int64(gram >> shift)
            for entry in range(starts[slot], starts[slot + 1]):
                if known[entry] == gram:
                    owner = owners[entry]
                    hits[owner] = hits[owner] + 1 if last_row[owner] == row else 1
                    last_row[owner] = row
                    if hits[owner] == needed[owner] and count + 1 > threshold * sizes[owner]:
                        rows.append(np.int64(row))
                        sentences.append(np.int64(owner))
    return np.array(rows, np.int64), np.array(sentences, np.int64)
