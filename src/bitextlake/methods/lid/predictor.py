"""fastText's probabilities for many texts at once.

The library hashes every character n-gram of every word, each time it meets the word. A text's vector is only the mean
of those rows, so here each word's sum is asked for once and kept.
"""

import heapq
import threading
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, compiled

CACHE_BYTES = 128 * 2**20

_END_OF_LINE = "</s>"
_BYTES_PER_KEY = 150
_SMOOTHING = 1e-5  # fastText adds it before each logarithm.


class Predictor:
    """`chances` has a column for each of the model's labels."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.labels, counts = model.get_labels(include_freq=True)
        settings = model.f.getArgs()
        self._label_prefix: str = settings.label
        self._tree = _huffman_tree(counts) if settings.loss.name == "hs" else np.empty((0, 2), np.int64)
        is_plain = settings.loss.name in ("hs", "softmax") and settings.wordNgrams <= 1 and not settings.qout
        self._output = np.array(model.f.getOutputMatrix()).T.copy() if is_plain else None
        self._end = model.get_sentence_vector("")
        self._cache_lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._sums = np.empty((0, model.get_dimension() + 1), np.float32)

    def chances(self, texts: pa.Array) -> Array:
        if self._output is None:
            return self._ask_library(texts)
        split = pc.ascii_split_whitespace(texts)
        words = split.flatten().dictionary_encode()
        with self._cache_lock:  # The batch takes a copy of its rows, since another thread may clear the cache.
            rows = self._rows_of([*words.dictionary.to_pylist(), _END_OF_LINE])
            sums = self._sums[rows]
        offsets = split.offsets.to_numpy()
        return _predict(words.indices.to_numpy(), offsets, len(sums) - 1, sums, self._output, self._tree)

    def _rows_of(self, words: list[str]) -> Array:
        if len(self._rows) * (self._sums.strides[0] + _BYTES_PER_KEY) > CACHE_BYTES:
            self._rows.clear()
        rows = list(map(self._rows.get, words))
        if None in rows:
            if len(self._sums) < len(self._rows) + len(words):
                self._sums = np.resize(self._sums, (2 * (len(self._rows) + len(words)), self._sums.shape[1]))
            rows = [self._learn(word) if row is None else row for word, row in zip(words, rows, strict=True)]
        return np.array(rows)

    def _learn(self, word: str) -> int:
        """A word's row holds the sum of its n-grams' vectors, and then their number."""
        row = self._rows.setdefault(word, len(self._rows))
        count = len(self._model.f.getSubwords(word, "ignore")[1]) if word else 0
        self._sums[row, -1] = count = 0 if word.startswith(self._label_prefix) else count
        # The library scales a word's own vector to length 1, but not that of a line.
        self._sums[row, :-1] = self._model.get_sentence_vector(word) * (count + 1) - self._end
        return row

    def _ask_library(self, texts: pa.Array) -> Array:
        columns = {label: column for column, label in enumerate(self.labels)}
        table = np.zeros((len(texts), len(columns)), np.float32)
        for row, (labels, chances) in enumerate(zip(*self._model.predict(texts.to_pylist(), k=20), strict=True)):
            table[row, [columns[label] for label in labels]] = chances
        return table


def _huffman_tree(counts: Array) -> Array:
    """The children of each inner node, as fastText builds them from falling counts. Leaves are numbered first."""
    # Of equal weights, fastText takes inner nodes first, the oldest of them, and then the last of the leaves.
    waiting, children = sorted((count, True, -leaf) for leaf, count in enumerate(counts.tolist())), []
    for node in range(len(counts), 2 * len(counts) - 1):
        (one, _, left), (other, _, right) = heapq.heappop(waiting), heapq.heappop(waiting)
        heapq.heappush(waiting, (one + other, False, node))
        children.append((abs(left), abs(right)))
    return np.array(children, np.int64).reshape(-1, 2)


@compiled
def _predict(rows: Array, offsets: Array, end: int, sums: Array, output: Array, tree: Array) -> Array:
    """Plain loops, since a BLAS product's last digits depend on the size of the batch."""
    labels = output.shape[1]
    result = np.zeros((len(offsets) - 1, labels), np.float32)
    hidden, logits = np.empty(sums.shape[1], np.float32), np.empty(labels, np.float32)
    reached = np.empty(2 * labels - 1, np.float32)
    for text in range(len(result)):
        for index in range(len(hidden)):
            hidden[index] = sums[end, index]
        for row in rows[offsets[text] : offsets[text + 1]]:
            for index in range(len(hidden)):
                hidden[index] += sums[row, index]
        logits[:] = 0
        for index in range(len(output)):
            mean = hidden[index] / max(hidden[-1], np.float32(1))
            for label in range(labels):
                logits[label] += mean * output[index, label]
        if not len(tree):
            odds = np.exp(logits - logits.max())
            result[text] = odds / odds.sum() + _SMOOTHING
            continue
        reached[:] = 0
        reached[-1] = 1
        for node in range(len(tree) - 1, -1, -1):
            if reached[labels + node] > _SMOOTHING:
                right = 1 / (1 + np.exp(-logits[node]))
                reached[tree[node, 0]] = reached[labels + node] * (1 - right + _SMOOTHING)
                reached[tree[node, 1]] = reached[labels + node] * (right + _SMOOTHING)
        for label in range(labels):
            result[text, label] = reached[label]
    return result
