"""The quotas and distributions that a set should have, and how far one has them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from bitextlake.testsets.tables import GoalCheck, Histograms
from bitextlake.text.buffers import Array

TOLERANCE = 0.05
"""A mean may be off by this share of its aim, and a cumulative distribution by this much at any point."""


@dataclass(frozen=True)
class Aim:
    """The mean of `values` over the chosen rows should be `mean`. Being a whole row's worth off costs `weight`."""

    measure: str
    values: Array
    mean: float
    weight: float


@dataclass(frozen=True)
class Goals:
    """`cumulative` has, for frequency and depth, the share of the set that should be at or below each whole value."""

    domains: list[str]
    topics: list[str]
    length: float
    cumulative: dict[str, dict[int, float]]

    @classmethod
    def of_pool(cls, groups: Mapping[tuple[str, str], int], pool: Histograms, length: float | None) -> "Goals":
        values, shares = _distribution(pool["frequency"])
        deciles = np.unique(np.searchsorted(np.cumsum(shares), np.arange(1, 10) / 10))
        cumulative = {"frequency": {int(values[at]): float(shares[: at + 1].sum()) for at in deciles}}
        if "depth" in pool:
            values, shares = _distribution(pool["depth"])
            mean = float(values @ shares)
            curve = NormalDist(mean, max(float(np.sqrt((values - mean) ** 2 @ shares)), 0.1))
            cumulative["depth"] = {int(value): curve.cdf(value + 0.5) for value in values[:-1]}
        domains, topics = (sorted(set(names)) for names in zip(*groups, strict=True))
        length = length or float(np.dot(*_distribution(pool["length"])))
        return cls(domains, list(filter(None, topics)), length, cumulative)

    def aims(self, rows: pa.Table) -> list[Aim]:
        """Where they conflict, length wins over frequency, and that over depth."""
        aims = [Aim("length", rows["length"].to_numpy() / self.length, 1, 60)]
        for (measure, points), weight in zip(self.cumulative.items(), (3, 2), strict=False):
            values = np.floor(rows[measure].to_numpy())
            aims += [Aim(measure, (values <= point).astype(float), share, weight) for point, share in points.items()]
        return aims

    def checks(self, rows: pa.Table, size: int) -> list[GoalCheck]:
        counts, topics = Counter(rows["domain"].to_pylist()), len(set(rows["topic"].to_pylist()) - {""})
        fewest, most = (pick(counts[domain] for domain in self.domains) for pick in (min, max))
        checks = [GoalCheck("size", f"{len(rows):,} of {size:,}", len(rows) == size)]
        if len(self.domains) > 1:
            checks.append(GoalCheck("even domains", f"{fewest:,} to {most:,} in each", most - fewest <= 1))
        if self.topics:
            checks.append(GoalCheck("topics", f"{topics:,} of {len(self.topics):,}", topics == len(self.topics)))
        gaps: dict[str, float] = {}
        for aim in self.aims(rows):
            gaps[aim.measure] = max(gaps.get(aim.measure, 0), abs(float(aim.values.mean()) - aim.mean))
        mean = f"{rows['length'].to_numpy().mean():.1f}, aiming at {self.length:.1f}"
        checks.append(GoalCheck("mean length", mean, gaps.pop("length") <= TOLERANCE))
        names = {"frequency": "frequency like the pool's", "depth": "depth near normal"}
        limit = max(TOLERANCE, 1 / len(rows))
        checks += [GoalCheck(names[name], f"off by {gap:.1%} at most", gap <= limit) for name, gap in gaps.items()]
        return checks


def _distribution(counts: Mapping[str, int]) -> tuple[Array, Array]:
    values, numbers = np.array(sorted((int(value), count) for value, count in counts.items())).T
    return values, numbers / numbers.sum()


def even_quotas(available: Mapping[str, int], total: int) -> dict[str, int]:
    """Equal shares. What a small domain cannot fill goes to the others."""
    quotas: dict[str, int] = {}
    for domain in sorted(available, key=lambda domain: (available[domain], domain)):
        quotas[domain] = min(available[domain], (total - sum(quotas.values())) // (len(available) - len(quotas)))
    return quotas
