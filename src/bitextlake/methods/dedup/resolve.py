"""From verified matches to decisions: a pair goes if, and only if, it matches a better pair that stays."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint, Columns, map_in_order
from bitextlake.engine.rows import union_of

MATCHES_PER_TASK = 2_000_000
MAX_LAYERS = 30
REMOVED_DDL = "id BIGINT, kept_id BIGINT, similarity DOUBLE"


def resolve(matches: DataFrame, count: int, checkpoint: Checkpoint) -> DataFrame:
    """The pairs that go, each with a kept pair that it matches.

    While there are many matches, the cluster peels off a layer at a time: pairs that match nothing better
    stay, and those that match them go. One task then takes the rest in order. Chains so long and many that
    they outlast `MAX_LAYERS` are kept.
    """
    layers: list[DataFrame] = []
    while count > MATCHES_PER_TASK and len(layers) < MAX_LAYERS:
        layer, _ = checkpoint(_matching_a_kept_pair(matches))
        layers.append(layer)
        gone = layer.select("id")
        matches, count = checkpoint(matches.join(gone, "id", "anti").join(gone.toDF("other"), "other", "anti"))
    if count <= MATCHES_PER_TASK:
        layers.append(map_in_order(matches, ["rank", "id", "other_rank", "other"], _in_order, REMOVED_DDL))
    return union_of(layers)


def _matching_a_kept_pair(matches: DataFrame) -> DataFrame:
    best = F.min(F.struct("other_rank", "other", "similarity"))
    return (
        matches.join(matches.select(F.col("id").alias("other")), "other", "anti")
        .groupBy("id")
        .agg(best.alias("best"))
        .select("id", F.col("best.other").alias("kept_id"), "best.similarity")
    )


def _in_order(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    removed: set[int] = set()
    for batch in batches:
        deciding = []
        for row, (pair, other) in enumerate(zip(batch["id"].to_pylist(), batch["other"].to_pylist(), strict=True)):
            if pair not in removed and other not in removed:
                removed.add(pair)
                deciding.append(row)
        decided = batch.take(pa.array(deciding, pa.int64()))
        yield {"id": decided["id"], "kept_id": decided["other"], "similarity": decided["similarity"]}
