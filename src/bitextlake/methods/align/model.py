"""A word alignment model: translation probabilities under a diagonal prior. Its two directions share counts."""

from typing import NamedTuple, Self

import numpy as np

from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged, starts_of

MAX_TOKENS = 100
"""Longer sentences are not aligned."""
TENSION = 4.0
NULL_SHARE = 0.08
ITERATIONS = 5
LEAST_COUNT = 0.1
SMOOTHING = 1.0
"""Each word counts as having been linked so often to a word drawn by frequency."""
LEAST_LINK = 0.02
UNIT = 2**16
"""Counts are whole multiples of its reciprocal. Their sums then do not depend on the order of adding."""


class Model(NamedTuple):
    """Source word n was linked `counts[at]` times to `targets[at]`, for `at` from `starts[n]` to `starts[n + 1]`."""

    starts: Array
    targets: Array
    counts: Array
    source_links: Array
    target_links: Array
    source_shares: Array
    target_shares: Array

    @classmethod
    def of(cls, keys: Array, units: Array, frequencies: list[Array]) -> Self:
        """From sums of `expected_links`, and how often each word of each side occurs."""
        order = np.argsort(keys)
        words, counts = [keys[order] >> 32, keys[order] & 0xFFFFFFFF], units[order] / UNIT
        links = [np.bincount(ids, counts, len(side)) + 0.0 for ids, side in zip(words, frequencies, strict=True)]
        shares = [(side + 1) / (side + 1).sum() for side in frequencies]
        starts = starts_of(words[0], len(frequencies[0]))
        return cls(
            starts, words[1].astype(np.int32), counts.astype(np.float32), links[0], links[1], shares[0], shares[1]
        )


@compiled
def posteriors(model: Model, s: Array, t: Array, out: Array) -> None:
    """`out[0, i, j]` becomes the chance that `t[j]` comes from `s[i]`, and `out[1, i, j]` that of the reverse."""
    n, m, odds = len(s), len(t), NULL_SHARE / (1 - NULL_SHARE)
    rising, shares, links, priors, totals, counts, near = np.zeros((7, m))
    places = np.empty(m, np.uint64)
    for j in range(m):
        rising[j] = np.exp(TENSION * (j + 0.5) / m)
        shares[j], links[j] = model.target_shares[t[j]], model.target_links[t[j]] + SMOOTHING
    # The loops over `j` are apart, and `np.divide` looks for no zero, so that they become vector instructions.
    for i in range(n):
        _link_counts(model, s[i], t, places, counts)
        own, share = np.exp(TENSION * (i + 0.5) / n), model.source_shares[s[i]]
        own_links, forward, backward = model.source_links[s[i]] + SMOOTHING, out[0, i], out[1, i]
        for j in range(m):
            near[j] = np.divide(min(own, rising[j]), max(own, rising[j]))
            priors[j] += near[j]
        for j in range(m):
            forward[j] = near[j] * np.divide(counts[j] + SMOOTHING * shares[j], own_links)
            totals[j] += forward[j]
        for j in range(m):
            backward[j] = near[j] * np.divide(counts[j] + SMOOTHING * share, links[j])
        prior = total = 0.0
        for j in range(m):
            prior, total = prior + near[j], total + backward[j]
        for j in range(m):
            backward[j] = np.divide(backward[j], total + odds * prior * share)
    for j in range(m):
        totals[j] += odds * priors[j] * shares[j]
    for i in range(n):
        for j in range(m):
            out[0, i, j] = np.divide(out[0, i, j], totals[j])


@compiled
def _link_counts(model: Model, word: int, t: Array, places: Array, out: Array) -> None:
    """How often a source word was linked to each of `t`. Their searches go in step, so none waits for memory alone."""
    targets, start = model.targets, model.starts[word]
    size = model.starts[word + 1] - start
    places[:] = start
    while size > 1:
        half = np.uint64(size // 2)
        for j in range(len(t)):
            places[j] += half * np.uint64(targets[places[j] + half] <= t[j])
        size -= size // 2
    for j in range(len(t)):
        out[j] = model.counts[places[j]] * (targets[places[j]] == t[j]) if size else 0.0


@compiled
def expected_links(model: Model, sources: Ragged, targets: Ragged, longest: int = MAX_TOKENS) -> tuple[Array, Array]:
    """For each likely link, its two words as one key, and how far both directions agree on it."""
    room = 0
    for pair in range(len(sources.starts) - 1):
        room += (sources.starts[pair + 1] - sources.starts[pair]) * (targets.starts[pair + 1] - targets.starts[pair])
    keys, units, count = np.empty(room, np.int64), np.empty(room, np.int64), 0
    chances = np.empty((2, longest, longest))
    for pair in range(len(sources.starts) - 1):
        s = sources.values[sources.starts[pair] : sources.starts[pair + 1]]
        t = targets.values[targets.starts[pair] : targets.starts[pair + 1]]
        if max(len(s), len(t)) > longest:
            continue
        posteriors(model, s, t, chances)
        for i in range(len(s)):
            for j in range(len(t)):
                agreed = np.sqrt(chances[0, i, j] * chances[1, i, j])
                keys[np.uint64(count)], units[np.uint64(count)] = np.int64(s[i]) << 32 | t[j], int(agreed * UNIT)
                count += agreed >= LEAST_LINK  # A branch would often be guessed wrong.
    return keys[:count], units[:count]
