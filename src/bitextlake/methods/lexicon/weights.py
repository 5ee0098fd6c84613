"""Fits the five weights of each direction, on pairs that the tables were not learned from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bitextlake.methods.lexacc.measure import DEFAULT_WEIGHTS, Lexacc, weighted
from bitextlake.methods.lexacc.retrieval import index_of, search
from bitextlake.text.buffers import Array

COST_OF_LOSS = 8
"""For the threshold: dropping a share of the translations is so many times as bad as keeping that share of the rest."""
MOST_CAUGHT = 0.97
"""The threshold goes no higher than it takes to catch this share of the shuffled pairs."""

_SHUFFLES = 3
_RIDGE = 3e-4
_PRIOR = 12 * np.array(DEFAULT_WEIGHTS)


@dataclass(frozen=True)
class Fit:
    """`auc` tells the pairs from shuffled ones. Below `threshold`, a pair is probably not a translation."""

    weights: list[list[float]]
    auc: float
    threshold: float


def fit_weights(lexacc: Lexacc, sources: pa.Array, targets: pa.Array) -> Fit:
    """The pairs must be in random order."""
    rows, ours, theirs = np.arange(len(sources)), lexacc.sentences(sources, 0), lexacc.sentences(targets, 1)
    true = lexacc.features_of(ours, rows, theirs, rows)
    # A misaligned pair that passes the checks has sides of about the same length.
    by_length = np.argsort(theirs.lengths, kind="stable")
    shuffled = np.concatenate(
        [lexacc.features_of(ours, by_length, theirs, np.roll(by_length, step + 1)) for step in range(_SHUFFLES)]
    )
    index = index_of(theirs, lexacc.stem_count(1))
    asked, hits = search(ours, rows, np.tile([0, len(rows)], (len(rows), 1)), lexacc.tables[0], index, 3, 10**5)
    similar = lexacc.features_of(ours, asked[asked != hits], theirs, hits[asked != hits])
    texts = targets.to_pylist()
    halved = [
        text[: len(text) // 2] + other[len(other) // 2 :]
        for text, other in zip(texts, [*texts[1:], texts[0]], strict=True)
    ]
    false = np.concatenate([shuffled, similar, lexacc.features(sources, pa.array(halved))])

    # The pairs that are likely to be misaligned themselves would teach that matching words mean little.
    rough = weighted(true, lexacc.weights)
    trusted = true[rough >= np.quantile(rough, _misaligned(rough, weighted(shuffled, lexacc.weights)))]
    weights = np.array([_regress(trusted[:, direction], false[:, direction]) for direction in (0, 1)])
    good, bad = weighted(true, weights), weighted(shuffled, weights)
    return Fit(weights.tolist(), round(auc(good, bad), 4), _threshold(good, bad))


def auc(good: Array, bad: Array) -> float:
    """The chance that a good score is above a bad one. A tie counts half."""
    ordered = np.sort(bad)
    below = np.searchsorted(ordered, good, "left").sum() + np.searchsorted(ordered, good, "right").sum()
    return float(below / 2 / len(good) / len(bad))


def _regress(true: Array, false: Array) -> Array:
    """Logistic regression with no negative weight, drawn toward the default weights, and scaled to sum to 1."""
    from scipy.optimize import minimize  # noqa: PLC0415
    from scipy.special import expit, log_expit  # noqa: PLC0415

    signed = np.concatenate([np.c_[true, np.ones(len(true))], -np.c_[false, np.ones(len(false))]])
    shares = np.repeat([1 / len(true), 1 / len(false)], [len(true), len(false)])

    def loss(weights: Array) -> tuple[float, Array]:
        margins, moved = signed @ weights, np.append(weights[:5] - _PRIOR, 0)
        slope = 2 * _RIDGE * moved - signed.T @ (shares * expit(-margins))
        return _RIDGE * moved @ moved - shares @ log_expit(margins), slope

    weights = minimize(loss, np.zeros(6), jac=True, method="L-BFGS-B", bounds=[(0, None)] * 5 + [(None, None)]).x[:5]
    return np.round(weights / weights.sum() if weights.any() else DEFAULT_WEIGHTS, 4)


def _misaligned(pairs: Array, shuffled: Array) -> float:
    """The share of the pairs that are no translations: twice those that score below the median shuffled pair."""
    return min(2 * float(np.mean(pairs < np.median(shuffled))), 0.8)


def _threshold(pairs: Array, shuffled: Array) -> float:
    cuts = np.arange(100) / 100
    dropped, caught = (np.searchsorted(np.sort(scores), cuts) / len(scores) for scores in (pairs, shuffled))
    misaligned = _misaligned(pairs, shuffled)
    lost = np.maximum(dropped - misaligned * caught, 0) / (1 - misaligned)
    return float(cuts[np.argmax(np.minimum(caught, MOST_CAUGHT) - COST_OF_LOSS * lost)])
