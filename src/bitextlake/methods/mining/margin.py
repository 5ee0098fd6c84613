"""A candidate's margin: how far its score stands above those of its two sentences' other candidates."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint
from bitextlake.methods.mining.candidates import UNIT

NEIGHBOURS = 4


def with_margin(candidates: DataFrame, chance: float, least: float, checkpoint: Checkpoint) -> DataFrame:
    """Those whose `margin` reaches `least`. `chance` is the score that stands in for a missing candidate.

    For the best candidate of both its sentences, the margin is its score less the mean of their next three.
    """
    rows = candidates.where(F.col("score") >= least * UNIT)
    for side in ("src", "tgt"):
        place = F.row_number().over(Window.partitionBy(f"{side}_key").orderBy(F.desc("score")))
        nearest = candidates.select(f"{side}_key", "score", place.alias("place")).where(F.col("place") <= NEIGHBOURS)
        total = F.sum("score") + (NEIGHBOURS - F.count("*")) * round(chance * UNIT)
        sums, _ = checkpoint(nearest.groupBy(f"{side}_key").agg(total.alias(f"{side}_sum")))
        rows = rows.join(sums, f"{side}_key", "inner")
    margin = F.round((2 * NEIGHBOURS * F.col("score") - F.col("src_sum") - F.col("tgt_sum")) / (2 * NEIGHBOURS - 2))
    return rows.select(*candidates.columns, (margin / UNIT).alias("margin")).where(F.col("margin") >= least)
