"""The phrase pairs that agree with a word alignment, and the links that their lexical weights are counted from."""

import numpy as np

from bitextlake.methods.align.links import SOURCE_SHIFT
from bitextlake.methods.phrase.sequences import END, PAD, START, UNKNOWN
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged, row_numbers

MAX_LENGTH = 7
MONOTONE, SWAP, DISCONTINUOUS = range(3)
NULL, ANY = START, END
"""In the key of a link: no word, and the total over all words."""

OCCURRENCE = np.dtype(
    [
        ("source", "<i4", MAX_LENGTH),
        ("target", "<i4", MAX_LENGTH),
        ("links", "<i8"),
        ("origin", "<i4"),
        ("turns", "<i4", 6),
        ("of_target", "<i4"),
    ]
)
"""`links` has bit 7i + j for a link from i to j. `turns` counts each orientation toward the previous phrase, and then
toward the next. `of_target` is how often the target occurs with any source."""

_TARGET_MASK = (1 << SOURCE_SHIFT) - 1


def extract(sources: Ragged, targets: Ragged, links: Ragged, origins: Array) -> Array:
    """An `OCCURRENCE` for each span pair. A phrase with an unknown word is of no use, and is left out."""
    spans = _spans(sources, targets, links)
    occurrences = np.zeros(len(spans), OCCURRENCE)
    for name, side, column in (("source", sources, 1), ("target", targets, 3)):
        places = spans[:, column, None] + np.arange(MAX_LENGTH)
        occurrences[name] = np.where(places <= spans[:, column + 1, None], side.values.take(places, mode="clip"), PAD)
    occurrences["origin"], occurrences["links"] = origins[spans[:, 0]], spans[:, 5]
    occurrences["turns"] = np.tile(np.arange(3), 2) == np.repeat(spans[:, 6:], 3, axis=1)
    return occurrences.compress(((occurrences["source"] != UNKNOWN) & (occurrences["target"] != UNKNOWN)).all(axis=1))


@compiled
def _spans(sources: Ragged, targets: Ragged, links: Ragged) -> Array:
    """Rows of the pair, the first and last place of each side among all its words, the links, and two orientations."""
    rows, count = np.empty((1024, 8), np.int64), 0
    for pair in range(len(links.starts) - 1):
        s, t = sources.starts[pair], targets.starts[pair]
        n, m = sources.starts[pair + 1] - s, targets.starts[pair + 1] - t
        # It has a border, whose two corners count as links.
        linked = np.zeros((n + 2, m + 2), np.bool_)
        linked[0, 0] = linked[n + 1, m + 1] = True
        least, most = np.full(n, m), np.full(n, -1)
        for link in links.values[links.starts[pair] : links.starts[pair + 1]]:
            i, j = link >> SOURCE_SHIFT, link & _TARGET_MASK
            linked[i + 1, j + 1], least[i], most[i] = True, min(least[i], j), max(most[i], j)
        for e1 in range(m):
            low, high = n, -1
            for e2 in range(e1, min(e1 + MAX_LENGTH, m)):
                for i in range(n):
                    if linked[i + 1, e2 + 1]:
                        low, high = min(low, i), max(high, i)
                if high < 0 or least[low : high + 1].min() < e1 or most[low : high + 1].max() > e2:
                    continue
                for f1 in range(low, max(high - MAX_LENGTH, -1), -1):
                    if f1 < low and most[f1] >= 0:
                        break
                    for f2 in range(high, min(f1 + MAX_LENGTH, n)):
                        if f2 > high and most[f2] >= 0:
                            break
                        inner = 0
                        for i in range(f1, f2 + 1):
                            for j in range(e1, e2 + 1):
                                inner |= (1 if linked[i + 1, j + 1] else 0) << (MAX_LENGTH * (i - f1) + j - e1)
                        before = _orientation(linked[f1, e1], linked[f2 + 2, e1])
                        after = _orientation(linked[f2 + 2, e2 + 2], linked[f1, e2 + 2])
                        if count == len(rows):
                            rows = np.concatenate((rows, rows))
                        for column, value in enumerate((pair, s + f1, s + f2, t + e1, t + e2, inner, before, after)):
                            rows[count, column] = value
                        count += 1
    return rows[:count]


@compiled
def _orientation(in_step: bool, crossed: bool) -> int:
    return DISCONTINUOUS if in_step == crossed else MONOTONE if in_step else SWAP


@compiled
def link_key(origin: Array | int, source: Array | int, target: Array | int) -> Array | int:
    return origin * 2**42 + source * 2**21 + target


def link_keys(sources: Ragged, targets: Ragged, links: Ragged, origins: Array) -> Array:
    """A key for each link, with words that have none linked to `NULL`, and a key for each of its words with `ANY`."""
    pairs = row_numbers(links.starts)
    places = (
        sources.starts[pairs] + (links.values >> SOURCE_SHIFT),
        targets.starts[pairs] + (links.values & _TARGET_MASK),
    )
    columns = [np.stack([origins[pairs], sources.values[places[0]], targets.values[places[1]]])]
    for row, (side, linked) in enumerate(zip((sources, targets), places, strict=True), 1):
        free = np.delete(np.arange(len(side.values)), linked)
        columns.append(np.full((3, len(free)), NULL))
        columns[-1][0], columns[-1][row] = origins[row_numbers(side.starts)[free]], side.values[free]
    origin, source, target = np.hstack(columns).astype(np.int64)
    return np.hstack([link_key(origin, *words) for words in ((source, target), (source, ANY), (ANY, target))])
