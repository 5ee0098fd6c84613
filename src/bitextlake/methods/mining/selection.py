"""Takes candidates from the best down, while both their sentences have been used fewer times than allowed."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint, Columns, map_in_order
from bitextlake.engine.ranking import first_rows, with_running_total
from bitextlake.engine.rows import union_of

ONE_TASK_ROWS = 3_000_000

KEYS = ["src_key", "tgt_key"]
BEST_FIRST = ["-margin", "src_place", "tgt_place"]
_WALKED = [*KEYS, "src_left", "tgt_left"]


def select(candidates: DataFrame, count: int, repeats: int, checkpoint: Checkpoint) -> DataFrame:
    """While they are too many for one task, those that lead for both their sentences are taken at once.

    A walk through all of them would take these too, so the result is the same.
    """
    rows = candidates.withColumns({"src_left": F.lit(repeats), "tgt_left": F.lit(repeats)})
    taken = []
    while count > ONE_TASK_ROWS:
        leaders = rows
        for side in ("src", "tgt"):
            first = first_rows(rows, f"{side}_key", BEST_FIRST, repeats)
            leaders = leaders.join(first.where(F.col("place") <= F.col(f"{side}_left")).select(KEYS), KEYS, "semi")
        taken.append(checkpoint(leaders.select(KEYS))[0])
        rows = rows.join(taken[-1], KEYS, "anti")
        for side in ("src", "tgt"):
            uses, _ = checkpoint(taken[-1].groupBy(f"{side}_key").count())
            left = F.col(f"{side}_left") - F.coalesce("count", F.lit(0))
            rows = rows.join(uses, f"{side}_key", "left").withColumn(f"{side}_left", left).drop("count")
        rows, count = checkpoint(rows.where(F.least("src_left", "tgt_left") > 0))
    taken.append(map_in_order(rows, BEST_FIRST, _walk, "src_key BIGINT, tgt_key BIGINT"))
    return candidates.join(union_of(taken), KEYS, "semi")


def ranked_pairs(chosen: DataFrame, sentences: DataFrame, checkpoint: Checkpoint) -> DataFrame:
    """Adds the rank as `pair_id`, and each side's text with its `doc` and `line`."""
    rows = with_running_total(chosen, BEST_FIRST, F.lit(1), checkpoint).withColumnRenamed("reached", "pair_id")
    texts = sentences.select("place", "text", "doc", "line")
    for side in ("src", "tgt"):
        own = texts.toDF(f"{side}_place", side, f"{side}_doc", f"{side}_line")
        rows = rows.join(own, f"{side}_place", "inner")
    return rows


def _walk(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
    sources: dict[int, int] = {}
    targets: dict[int, int] = {}
    for batch in batches:
        flags = []
        for src, tgt, src_left, tgt_left in zip(*batch.select(_WALKED).to_pydict().values(), strict=True):
            flags.append(sources.get(src, 0) < src_left and targets.get(tgt, 0) < tgt_left)
            if flags[-1]:
                sources[src], targets[tgt] = sources.get(src, 0) + 1, targets.get(tgt, 0) + 1
        yield {name: batch[name].filter(flags) for name in KEYS}
