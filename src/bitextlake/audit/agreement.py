"""How far two annotators agree. Everything comes from their confusion table."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from bitextlake.audit.judged import JudgedAudit
from bitextlake.audit.scheme import Scheme
from bitextlake.audit.tables import Agreement
from bitextlake.methods.metrics.bootstrap import RESAMPLES, SEED, interval
from bitextlake.text.buffers import Array


def confusions(labelled: JudgedAudit) -> dict[tuple[str, str], Array]:
    """For each two annotators: how often the first gave a row's label, and the second a column's."""
    places = {label: at for at, label in enumerate(labelled.audit.scheme.labels)}
    tables: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros((len(places), len(places)), int))
    for each in labelled.judged:
        for one, other in combinations(sorted(each.labels), 2):
            tables[one, other][places[str(each.labels[one].label)], places[str(each.labels[other].label)]] += 1
    return dict(sorted(tables.items()))


def kappa(table: Array) -> float | None:
    """Cohen's. None if both only ever gave one and the same label."""
    shares = table / table.sum()
    by_chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((np.trace(shares) - by_chance) / (1 - by_chance)) if by_chance < 1 else None


def good_or_not(table: Array, scheme: Scheme) -> Array:
    sides = np.array([[label in scheme.good, label not in scheme.good] for label in scheme.labels], int)
    return np.asarray(sides.T @ table @ sides)


def agreement(table: Array, scheme: Scheme, first: str = "", second: str = "") -> Agreement:
    count = int(table.sum())
    draws = np.random.RandomState(SEED).multinomial(count, table.ravel() / count, RESAMPLES)
    kappas = [value for draw in draws if (value := kappa(draw.reshape(table.shape))) is not None]
    low, high = interval(np.array(kappas)) if kappas else (None, None)
    return Agreement(
        first=first,
        second=second,
        items=count,
        agreement=float(np.trace(table) / count),
        kappa=kappa(table),
        kappa_low=low,
        kappa_high=high,
        good_kappa=kappa(good_or_not(table, scheme)),
        confusion=table.tolist(),
    )
