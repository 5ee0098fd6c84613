"""Minimum error rate training (Och 2003): the weights under which the best candidates have the highest BLEU."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bitextlake.engine.machine import usable_cores
from bitextlake.methods.phrase.bleu import bleu
from bitextlake.methods.phrase.sequences import groups
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import starts_of

CANDIDATES = 100
RANDOM_STARTS = 5
RANDOM_DIRECTIONS = 6
LEAST_GAIN = 0.1
"""Tuning ends when the candidates promise less BLEU than this over what the decoder has just given."""

_LEAST_STEP_GAIN = 0.002


class Lines(NamedTuple):
    """Candidates along a direction. Each sentence's are `order[starts[n] : starts[n + 1]]`, by rising `slopes`."""

    starts: Array
    order: Array
    slopes: Array


@compiled
def line_search(lines: Lines, scores: Array, statistics: Array) -> tuple[float, float]:
    """How far to go for the highest BLEU, and that BLEU. It goes to the middle of the best stretch."""
    # The upper envelope of each sentence: from `places[k]` on, `leaders[k]` is its best candidate.
    places, leaders, slopes = np.empty(len(scores)), np.empty(len(scores), np.int64), np.empty(len(scores))
    totals, size = np.zeros(statistics.shape[1]), 0
    for sentence in range(len(lines.starts) - 1):
        bottom = size
        for at in range(lines.starts[sentence], lines.starts[sentence + 1]):
            row, slope, place = lines.order[at], lines.slopes[at], -np.inf
            while size > bottom:
                rise, lead = slope - slopes[size - 1], scores[leaders[size - 1]] - scores[row]
                place = lead / rise if rise else np.inf if lead >= 0 else -np.inf
                if place > places[size - 1]:
                    break
                size, place = size - 1, -np.inf
            if place < np.inf:
                places[size], leaders[size], slopes[size], size = place, row, slope, size + 1
        totals += statistics[leaders[bottom]]
    changes = np.flatnonzero(places[:size] > -np.inf)
    changes = changes[np.argsort(places[changes])]
    best, step = bleu(totals), places[changes[0]] - 0.1 if len(changes) else 0.0
    for number in range(len(changes)):
        at = int(changes[number])
        for column in range(len(totals)):
            totals[column] += statistics[leaders[at], column] - statistics[leaders[at - 1], column]
        end = places[changes[number + 1]] if number + 1 < len(changes) else places[at] + 0.2
        reached = bleu(totals)
        if reached > best and end - places[at] > 1e-6:
            best, step = reached, (places[at] + end) / 2
    return step, best


def optimise(candidates: Array, weights: Array, chance: np.random.RandomState) -> tuple[Array, float]:
    """The best weights that it finds from those and from random ones, and their BLEU. Candidates are sorted by line."""
    features, statistics = np.array(candidates["features"], np.float64), np.array(candidates["statistics"])
    directions = np.vstack([np.eye(len(weights)), _unit(chance.uniform(-1, 1, (RANDOM_DIRECTIONS, len(weights))))])
    starts = starts_of(candidates["line"], 0)

    def along(direction: Array) -> tuple[Array, Array, Lines]:
        slopes = _scores(features, direction)
        order = np.lexsort([slopes, candidates["line"]])
        return direction, slopes, Lines(starts, order.astype(np.int32), slopes[order])

    def climb(point: Array) -> tuple[Array, float]:
        best, before = -1.0, -2.0
        while best > before:
            point, before = _unit(point), best
            scores = _scores(features, point)
            for direction, slopes, lines in ways:
                step, reached = line_search(lines, scores, statistics)
                if reached > best + _LEAST_STEP_GAIN:
                    best, point, scores = reached, point + step * direction, scores + step * slopes
        return point, best

    points = [weights, *(weights * chance.uniform(0, 2, (RANDOM_STARTS, len(weights))))]
    with ThreadPoolExecutor(min(len(points), usable_cores())) as pool:
        ways = list(pool.map(along, directions))
        return max(pool.map(climb, points), key=lambda summit: summit[1])


def _scores(features: Array, weights: Array) -> Array:
    """Not by BLAS, whose rounding may depend on the number of threads."""
    return np.asarray(np.einsum("ij,j->i", features, weights))


def _unit(weights: Array) -> Array:
    return np.asarray(weights / abs(weights).sum(axis=-1, keepdims=True))


def tune(decode: Callable[[Array], Array], weights: Array, rounds: int, seed: int) -> None:
    """Calls `decode` with those weights, and then up to so many times with the best for all its candidates so far."""
    chance, weights = np.random.RandomState(divmod(seed, 2**32)), _unit(weights)
    candidates = decode(weights)
    pool = candidates[:0]
    for _ in range(rounds):
        reached = bleu(candidates["statistics"][starts_of(candidates["line"], 0)[:-1]].sum(axis=0).astype(np.float64))
        known, pool = len(pool), np.concatenate([pool, candidates])
        pool = pool.take(groups(pool["line"], pool["features"], pool["statistics"])[1])
        pool = pool.take(np.argsort(pool["line"], kind="stable"))
        weights, promised = optimise(pool, weights, chance)
        if len(pool) == known or promised < reached + LEAST_GAIN:
            return
        candidates = decode(weights)
