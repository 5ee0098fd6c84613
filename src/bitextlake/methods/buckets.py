"""The edges of score intervals. An interval holds its lower edge, and only the top one holds its upper edge too."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import accumulate

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.ranking import with_running_total
from bitextlake.engine.rows import join_side, small_frame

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


def quantile_edges(
    scores: DataFrame, counts: Sequence[int], quantiles: int, checkpoint: Checkpoint
) -> list[list[float]]:
    """For each `scope`, from rows of it, `id` and `score`. `counts` are the sizes of the scopes, in their order.

    Equal scores stay together, so there may be fewer intervals.
    """
    ranked = with_running_total(scores.select("scope", "id", "score"), ["scope", "score", "id"], F.lit(1), checkpoint)
    ranks = [
        [*(end - count + count * number // quantiles + 1 for number in range(quantiles)), end]
        for count, end in zip(counts, accumulate(counts), strict=True)
    ]
    wanted = [{"reached": rank} for of_scope in ranks for rank in of_scope]
    picked = ranked.join(join_side(small_frame(wanted, "reached BIGINT"), len(wanted)), "reached", "semi")
    score_at = {row.reached: row.score for row in picked.collect()}
    return [[*sorted({score_at[rank] for rank in lows}), score_at[last]] for *lows, last in ranks]


def with_bucket(rows: DataFrame, edges: Mapping[int, Sequence[float]]) -> DataFrame:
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
