"""The edges of score intervals. An interval holds its lower edge, and only the top one holds its upper edge too."""

import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine.batches import Checkpoint, Columns, map_partitions, split_by
from bitextlake.engine.ranking import with_running_total
from bitextlake.engine.rows import join_side, small_frame

MAX_BUCKETS = 200

Edges = Mapping[int, Sequence[float]]
"""By `scope`, which numbers the corpora."""


def step_edges(least: float, most: float, step: float) -> list[float]:
    """Multiples of the step, worked out in decimal so that 0.3 is an edge and not 0.30000000000000004."""
    size = Decimal(repr(step))
    first, last = math.floor(Decimal(repr(least)) / size), math.ceil(Decimal(repr(most)) / size)
    if last - first > MAX_BUCKETS:
        raise UserError(
            f"Scores from {least:g} to {most:g} make over {MAX_BUCKETS} steps. Give a larger --step, or --quantiles."
        )
    return [float(number * size) for number in range(first, max(last, first + 1) + 1)]


def quantile_edges(scores: DataFrame, quantiles: int, checkpoint: Checkpoint) -> dict[int, list[float]]:
    """For each `scope` of the rows, which have `id` and `score`.

    Equal scores stay together, so there may be fewer intervals.
    """
    ranked = with_running_total(scores.select("scope", "id", "score"), ["scope", "score", "id"], F.lit(1), checkpoint)
    ends = sorted(ranked.groupBy("scope").agg(F.min("reached"), F.max("reached")).collect())
    ranks = {
        scope: [*(first + (last + 1 - first) * number // quantiles for number in range(quantiles)), last]
        for scope, first, last in ends
    }
    wanted = [{"reached": rank} for of_scope in ranks.values() for rank in of_scope]
    picked = ranked.join(join_side(small_frame(wanted, "reached BIGINT"), len(wanted)), "reached", "semi")
    score_at = {row.reached: row.score for row in picked.collect()}
    return {
        scope: [*sorted({score_at[rank] for rank in lows}), score_at[last]] for scope, (*lows, last) in ranks.items()
    }


def bucket_counts(scores: DataFrame, edges: Edges) -> dict[int, list[int]]:
    """By `scope`, how many of its rows `with_bucket` would put in each interval. A binary search is far quicker."""

    def count(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for scope, rows in split_by(batches, "scope"):
            buckets = np.searchsorted(edges[scope][1:-1], rows["score"].to_numpy(), "right")
            buckets, counts = np.unique(buckets, return_counts=True)
            yield {"scope": np.full(len(buckets), scope), "bucket": buckets, "rows": counts}

    scores = scores.select("scope", "score").where(F.col("score").isNotNull())
    counted = map_partitions(scores, count, "scope INT, bucket INT, rows BIGINT")
    totals = {scope: [0] * (len(own) - 1) for scope, own in edges.items()}
    for scope, bucket, rows in counted.groupBy("scope", "bucket").sum("rows").collect():
        totals[scope][bucket] = rows
    return totals


def with_bucket(rows: DataFrame, edges: Edges) -> DataFrame:
    """Adds `bucket`: the number of the interval that `score` lies in, by the edges of the row's `scope`.

    A score beyond the edges goes to the nearest interval. Without a score, it is null.
    """
    intervals = [
        {"of_scope": scope, "bucket": number, "low": low, "below": below}
        for scope, (_, *inner, _) in edges.items()
        for number, (low, below) in enumerate(zip([-math.inf, *inner], [*inner, None], strict=True))
    ]
    listed = join_side(small_frame(intervals, "of_scope INT, bucket INT, low DOUBLE, below DOUBLE"), len(intervals))
    is_within = (F.col("score") >= F.col("low")) & (F.col("below").isNull() | (F.col("score") < F.col("below")))
    return rows.join(listed, (F.col("scope") == F.col("of_scope")) & is_within, "left").select(*rows.columns, "bucket")
