"""How far two annotators agree. Everything comes from their confusion table."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from bitextlake.audit.labels import Judged
from bitextlake.audit.scheme import Scheme
from bitextlake.methods.metrics.bootstrap import RESAMPLES, SEED, interval
from bitextlake.text.buffers import Array


def confusions(judged: Sequence[Judged], scheme: Scheme) -> dict[tuple[str, str], Array]:
    """For each two annotators: how often the first gave a row's label, and the second a column's."""
    places = {label: at for at, label in enumerate(scheme.labels)}
    found: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros((len(places), len(places)), int))
    for each in judged:
        for one, other in combinations(sorted(each.labels), 2):
            found[one, other][places[str(each.labels[one].label)], places[str(each.labels[other].label)]] += 1
    return dict(sorted(found.items()))


def kappa(table: Array) -> float | None:
    """Cohen's. None if both only ever gave one and the same label."""
    shares = table / table.sum()
    by_chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((np.trace(shares) - by_chance) / (1 - by_chance)) if by_chance < 1 else None


def good_or_not(table: Array, scheme: Scheme) -> Array:
    sides = np.array([[label in scheme.good, label not in scheme.good] for label in scheme.labels], int)
    return np.asarray(sides.T @ table @ sides)


def agreement(table: Array, scheme: Scheme) -> dict[str, Any]:
    """The columns of `audit_agreement`."""
    count = int(table.sum())
    draws = np.random.RandomState(SEED).multinomial(count, table.ravel() / count, RESAMPLES)
    kappas = [value for draw in draws if (value := kappa(draw.reshape(table.shape))) is not None]
    low, high = interval(np.array(kappas)) if kappas else (None, None)
    found = {"items": count, "agreement": float(np.trace(table) / count), "kappa": kappa(table)}
    return found | {
        "kappa_low": low,
        "kappa_high": high,
        "good_kappa": kappa(good_or_not(table, scheme)),
        "confusion": table.tolist(),
    }
