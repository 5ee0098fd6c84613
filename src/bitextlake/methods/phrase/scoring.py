"""From occurrences of phrase pairs to the entries of a phrase table and its reordering table."""

from typing import NamedTuple

import numpy as np

from bitextlake.methods.phrase.extraction import ANY, MAX_LENGTH, NULL, link_key
from bitextlake.methods.phrase.sequences import PAD, groups, keys_of, leaders, ranks, sums
from bitextlake.text.buffers import Array, compiled

MAX_ORIGINS = 31
PRESENT = 2.718
"""The value of an origin's feature for a pair that it has. For any other it is 1."""
TURN_SMOOTHING = 0.5

ENTRY = np.dtype(
    [
        ("source", "<i4", MAX_LENGTH),
        ("target", "<i4", MAX_LENGTH),
        ("links", "<i8"),
        ("scores", "<f4", 4),
        ("counts", "<i4", 3),
        ("reordering", "<f4", 6),
        ("origins", "<i4"),
        ("rank", "<i4"),
    ]
)
"""Scores and counts are in Moses's order. `origins` has a bit for each one that has the pair. `rank` is the entry's
place among those of its source, by φ(e|f) and then lex(e|f)."""


class LinkCounts(NamedTuple):
    """Sorted keys of links, and their counts. A link that is not among them counts as seen once."""

    keys: Array
    counts: Array


def summed(occurrences: Array) -> Array:
    """One record for each pair, origin and alignment."""
    numbers, firsts = groups(*(occurrences[name] for name in ("source", "target", "links", "origin")))
    distinct = occurrences.take(firsts)
    distinct["turns"] = sums(numbers, occurrences["turns"])
    return distinct


def by_target(occurrences: Array) -> Array:
    """From all the occurrences of some targets: one record for each pair and origin, with its commonest alignment."""
    aligned = summed(occurrences)
    numbers, _ = groups(aligned["source"], aligned["target"], aligned["origin"])
    pairs = aligned.take(leaders(numbers, _count(aligned), aligned["links"]))
    pairs["turns"] = sums(numbers, aligned["turns"])
    pairs["of_target"] = _totals(pairs, "target")
    return pairs


def by_source(pairs: Array, links: LinkCounts) -> Array:
    """From all that `by_target` gave for some sources. A pair takes the scores of its first origin."""
    numbers, _ = groups(pairs["source"], pairs["target"])
    rows = leaders(numbers, -pairs["origin"])
    chosen, entries = pairs.take(rows), np.zeros(len(rows), ENTRY)
    for name in ("source", "target", "links"):
        entries[name] = chosen[name]
    counts = np.stack([chosen["of_target"], _totals(pairs, "source")[rows], _count(chosen)], axis=1)
    entries["counts"], entries["scores"][:, ::2] = counts, counts[:, 2:] / counts[:, :2]
    columns = (np.array(chosen[name]) for name in ("source", "target", "links", "origin"))
    entries["scores"][:, 1::2] = _lexical_weights(links, *columns)
    turns = sums(numbers, pairs["turns"]).reshape(-1, 2, 3) + TURN_SMOOTHING
    entries["reordering"] = (turns / turns.sum(axis=2, keepdims=True)).reshape(-1, 6)
    entries["origins"] = np.bincount(numbers, 1 << pairs["origin"])
    entries["rank"] = ranks(groups(entries["source"])[0], *entries["scores"].T[2:], keys_of(entries["target"]))
    return entries


def origin_features(entries: Array, origins: int) -> Array:
    return np.where(entries["origins"][:, None] >> np.arange(origins) & 1, PRESENT, 1.0)


def _count(pairs: Array) -> Array:
    return np.asarray(pairs["turns"][:, :3].sum(axis=1))


def _totals(pairs: Array, side: str) -> Array:
    numbers, _ = groups(pairs[side], pairs["origin"])
    return np.bincount(numbers, _count(pairs))[numbers]


@compiled
def _seen(links: LinkCounts, origin: int, source: int, target: int) -> float:
    key = link_key(origin, source, target)
    at = np.searchsorted(links.keys, key)
    return float(links.counts[at]) if at < len(links.keys) and links.keys[at] == key else 1.0


@compiled
def _lexical_weights(links: LinkCounts, sources: Array, targets: Array, inner: Array, origins: Array) -> Array:
    """lex(f|e) and lex(e|f) of each pair."""
    weights, totals, sizes = np.ones((len(inner), 2)), np.empty((2, MAX_LENGTH)), np.empty((2, MAX_LENGTH))
    for row, origin in enumerate(origins):
        totals[:], sizes[:] = 0, 0
        for bit in range(MAX_LENGTH**2):
            if inner[row] >> bit & 1:
                i, j = divmod(bit, MAX_LENGTH)
                count = _seen(links, origin, sources[row, i], targets[row, j])
                totals[0, i] += count / _seen(links, origin, ANY, targets[row, j])
                totals[1, j] += count / _seen(links, origin, sources[row, i], ANY)
                sizes[0, i], sizes[1, j] = sizes[0, i] + 1, sizes[1, j] + 1
        for at in range(MAX_LENGTH):
            if sizes[0, at]:
                weights[row, 0] *= totals[0, at] / sizes[0, at]
            elif sources[row, at] != PAD:
                weights[row, 0] *= _seen(links, origin, sources[row, at], NULL) / _seen(links, origin, ANY, NULL)
            if sizes[1, at]:
                weights[row, 1] *= totals[1, at] / sizes[1, at]
            elif targets[row, at] != PAD:
                weights[row, 1] *= _seen(links, origin, NULL, targets[row, at]) / _seen(links, origin, NULL, ANY)
    return weights
