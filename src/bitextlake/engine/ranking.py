"""Sorting and running totals, without gathering the rows in one task."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from bitextlake.engine.base import Order, sort_columns, sort_keys
from bitextlake.engine.batches import Checkpoint, Columns, map_batches, map_parts
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.rows import to_arrow

ROWS_PER_RANGE = 500_000
_SAMPLES_PER_RANGE = 100


def first_rows(rows: DataFrame, group: str, order: Order, count: int) -> DataFrame:
    """So many of each group, with their `place` in it from 1. Spark trims before the shuffle, so no group is hot."""
    place = F.row_number().over(Window.partitionBy(group).orderBy(*sort_columns(order)))
    return rows.withColumn("place", place).where(F.col("place") <= count)


def in_ranges(rows: DataFrame, count: int, order: Order) -> tuple[DataFrame, int]:
    """Adds `part`, which never falls along the order, and returns the number of parts. It reads the rows twice."""
    ranges, keys = count // ROWS_PER_RANGE + 1, sort_keys(order)
    if ranges == 1:
        return rows.withColumn("part", F.lit(0)), 1
    names = [name for name, _ in keys]
    is_sampled = F.pmod(F.xxhash64(*names), F.lit(max(ROWS_PER_RANGE // _SAMPLES_PER_RANGE, 1))) == 0
    sample = to_arrow(rows.where(is_sampled).select(names)).sort_by(keys)
    borders = sample.take(np.unique(np.arange(1, ranges) * len(sample) // ranges)) if len(sample) else sample

    def place(batch: pa.RecordBatch) -> Columns:
        together = pa.concat_tables([borders, pa.table(batch.select(names))], promote_options="permissive")
        ranked = pc.sort_indices(together, keys).to_numpy()
        parts = np.empty(len(together), np.int32)
        parts[ranked] = np.cumsum(ranked < len(borders))
        return batch.append_column("part", pa.array(parts[len(borders) :]))

    return map_batches(rows, place, f"{ddl_of(rows)}, part INT"), len(borders) + 1


def with_running_total(rows: DataFrame, order: Order, weight: Column, checkpoint: Checkpoint) -> DataFrame:
    """Adds `reached`: the sum of the weights of a row and all before it. No two rows may tie in the order."""
    weighed, count = in_ranges(*checkpoint(rows.withColumn("weight", weight.cast("bigint"))), order)

    def add_up(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        total = 0
        for batch in batches:
            reached = total + np.cumsum(batch["weight"].to_numpy())
            total = reached[-1]
            yield batch.append_column("within", pa.array(reached))

    ddl = f"{ddl_of(rows)}, part INT, within BIGINT"
    summed, _ = checkpoint(map_parts(weighed, F.col("part"), count, add_up, ddl, order))
    sums = dict(map(tuple, summed.groupBy("part").agg(F.max("within")).collect()))
    before = F.lit([0, *accumulate(sums.get(number, 0) for number in range(count))]).cast("array<bigint>")
    return summed.select(*rows.columns, (F.get(before, "part") + F.col("within")).alias("reached"))
