"""The edges of score intervals. An interval holds its lower edge, and only the top one holds its upper edge too."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.ranking import with_running_total

MAX_BUCKETS = 200


def step_edges(least: float, most: float, step: float) -> list[float]:
    """Multiples of the step, worked out in decimal so that 0.3 is an edge and not 0.30000000000000004."""
    size = Decimal(repr(step))
    first, last = math.floor(Decimal(repr(least)) / size), math.ceil(Decimal(repr(most)) / size)
    if last - first > MAX_BUCKETS:
        raise UserError(
            f"Scores from {least:g} to {most:g} make over {MAX_BUCKETS} steps. Give a larger --step, or --quantiles."
        )
    return [float(number * size) for number in range(first, max(last, first + 1) + 1)]


def quantile_edges(scores: DataFrame, count: int, quantiles: int, checkpoint: Checkpoint) -> list[float]:
    """From `count` rows of `id` and `score`. Equal scores stay together, so there may be fewer intervals."""
    ranked = with_running_total(scores.select("id", "score"), ["score", "id"], F.lit(1), checkpoint)
    places = [count * number // quantiles + 1 for number in range(quantiles)]
    found = {row.reached: row.score for row in ranked.where(F.col("reached").isin([*places, count])).collect()}
    return [*sorted({found[place] for place in places}), found[count]]


def bucket_number(score: Column, edges: Sequence[float], first: int = 0) -> Column:
    """A binary search, as nested conditions."""
    if len(edges) <= 2:
        return F.lit(first)
    middle = len(edges) // 2
    below, above = (
        bucket_number(score, edges[: middle + 1], first),
        bucket_number(score, edges[middle:], first + middle),
    )
    return F.when(score < edges[middle], below).otherwise(above)


def bucket_rows(edges: Sequence[float], counts: dict[int, int]) -> list[dict[str, Any]]:
    """Intervals and then cumulative buckets, each from the top down. `numbers` are the intervals that one covers."""
    top = len(edges) - 1
    spans = [
        (kind, low, low + 1 if kind == "interval" else top)
        for kind in ("interval", "cumulative")
        for low in range(top)[::-1]
    ]
    return [
        {"kind": kind, "low": edges[low], "high": edges[end], "numbers": [low, end]}
        | {"pairs": sum(counts.get(number, 0) for number in range(low, end))}
        for kind, low, end in spans
    ]
