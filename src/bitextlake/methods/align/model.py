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
    n, m = len(s), len(t)
    priors, totals = np.zeros((2, max(n, m))), np.zeros((2, max(n, m)))
    rising = np.exp(TENSION * (np.arange(m) + 0.5) / m)
    for i in range(n):
        start, end, own = model.starts[s[i]], model.starts[s[i] + 1], np.exp(TENSION * (i + 0.5) / n)
        for j in range(m):
            at, size = start, end - start
            while size > 1:
                at += size // 2 * (model.targets[at + size // 2] <= t[j])
                size -= size // 2
            count = model.counts[at] if size and model.targets[at] == t[j] else 0.0
            prior = min(own, rising[j]) / max(own, rising[j])
            forward = (count + SMOOTHING * model.target_shares[t[j]]) / (model.source_links[s[i]] + SMOOTHING)
            backward = (count + SMOOTHING * model.source_shares[s[i]]) / (model.target_links[t[j]] + SMOOTHING)
            out[0, i, j], out[1, i, j] = prior * forward, prior * backward
            priors[0, j], priors[1, i] = priors[0, j] + prior, priors[1, i] + prior
            totals[0, j], totals[1, i] = totals[0, j] + out[0, i, j], totals[1, i] + out[1, i, j]
    odds = NULL_SHARE / (1 - NULL_SHARE)
    for i in range(n):
        for j in range(m):
            out[0, i, j] /= totals[0, j] + odds * priors[0, j] * model.target_shares[t[j]]
            out[1, i, j] /= totals[1, i] + odds * priors[1, i] * model.source_shares[s[i]]


@compiled
def expected_links(model: Model, sources: Ragged, targets: Ragged, longest: int = MAX_TOKENS) -> tuple[Array, Array]:
    """For each likely link, its two words as one key, and how far both directions agree on it."""
    room = (np.diff(sources.starts) * np.diff(targets.starts)).sum()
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
                if agreed >= LEAST_LINK:
                    keys[count], units[count] = np.int64(s[i]) << 32 | t[j], int(agreed * UNIT)
                    count += 1
    return keys[:count], units[:count]
