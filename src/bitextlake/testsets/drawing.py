"""From the screened pool to the candidates, and from those to the hardest."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine.rows import small_frame, to_arrow
from bitextlake.testsets.choice import choose
from bitextlake.testsets.goals import Goals, even_quotas
from bitextlake.testsets.options import DrawOptions
from bitextlake.text.buffers import Array

MAX_GROUPS = 5000

_SPARE = 4
_LEAST_SHORTLIST = 5000

Groups = Mapping[tuple[str, str], int]
"""The number of sentences for each domain and topic."""


def count_groups(screened: DataFrame) -> Groups:
    rows = screened.groupBy("domain", "topic").count().limit(MAX_GROUPS + 1).collect()
    if len(rows) > MAX_GROUPS:
        raise UserError(
            f"The pool has over {MAX_GROUPS:,} combinations of domain and topic. Are those the right columns?"
        )
    return {(domain, topic): count for domain, topic, count in rows}


def shortlist(screened: DataFrame, groups: Groups, options: DrawOptions) -> pa.Table:
    """A seeded sample with a few times the candidates, and some of every topic. Only this comes to the driver."""
    domains, topics, per_kept = Counter[str](), Counter[str](), 100 / options.hardest
    for (domain, topic), count in groups.items():
        domains[domain] += count
        topics[topic] += count
    quotas = even_quotas(domains, max(math.ceil(_SPARE * per_kept * options.size), _LEAST_SHORTLIST))
    rates = [
        {"domain": d, "topic": t, "rate": max((quotas[d] + 20) / domains[d], (20 + min(per_kept, 20)) / topics[t])}
        for d, t in groups
    ]
    # By the text, so that the order and names of the pool's files do not matter.
    ticket = F.xxhash64(F.lit(options.seed).cast("bigint"), "text") / 2.0**64 + 0.5
    rows = screened.join(
        F.broadcast(small_frame(rates, "domain STRING, topic STRING, rate DOUBLE")), ["domain", "topic"]
    )
    return to_arrow(rows.withColumn("ticket", ticket).where("ticket <= rate").drop("rate")).sort_by("ticket")


def draw(rows: pa.Table, goals: Goals, options: DrawOptions) -> pa.Table:
    """The candidates: at random, but for what the goals demand."""
    available, per_kept = Counter(rows["domain"].to_pylist()), 100 / options.hardest
    final = even_quotas(available, options.size)
    quotas = {domain: min(math.ceil(quota * per_kept), available[domain]) for domain, quota in final.items()}
    return rows.take(choose(rows, 1 - _standing(rows, "ticket"), quotas, goals.aims(rows), math.ceil(per_kept)))


def hardest(rows: pa.Table, goals: Goals, size: int) -> tuple[Array, float]:
    """The positions of the set, and the share of it that is among the very hardest of its domain."""
    quotas, standing = even_quotas(Counter(rows["domain"].to_pylist()), size), _standing(rows, "difficulty")
    chosen = choose(rows, standing, quotas, goals.aims(rows), 1, drawn=True)
    domains = np.array(rows["domain"].to_pylist())
    least = {d: np.sort(standing[domains == d])[-quota] for d, quota in quotas.items() if quota}
    return chosen, float(np.mean([standing[at] >= least[domains[at]] for at in chosen]))


def _standing(rows: pa.Table, column: str) -> Array:
    """Each value's rank within its domain, as a share. Of equal ones, the earlier is lower."""
    by_domain = rows.select(["domain", column]).to_pandas().groupby("domain")
    return np.asarray(by_domain[column].rank(method="first", pct=True))
