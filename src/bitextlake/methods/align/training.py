"""Trains an alignment model by EM on the executors. The driver holds only the model, whose size is bounded."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.progress import working
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import broadcast, release
from bitextlake.methods.align.model import ITERATIONS, LEAST_COUNT, UNIT, Model, expected_links
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged

MAX_LINKS = 10_000_000


def train_model(encoded: DataFrame, frequencies: list[Array]) -> Model:
    """From numbered pairs, whose order and partitions change nothing, and how often each word of each side occurs."""
    model = Model.of(np.empty(0, np.int64), np.empty(0, np.int64), frequencies)
    for iteration in range(ITERATIONS):
        with working(f"EM iteration {iteration + 1} of {ITERATIONS}"):
            model = Model.of(*_count_links(encoded, model), frequencies)
    return model


def _count_links(encoded: DataFrame, model: Model) -> tuple[Array, Array]:
    shipped = broadcast(model)

    def count(batch: pa.RecordBatch) -> Columns:
        keys, units = expected_links(shipped.value, Ragged.of(batch["src"]), Ragged.of(batch["tgt"]))
        by_key = pa.table({"key": keys, "units": units}).group_by("key", use_threads=False)
        summed = by_key.aggregate([("units", "sum")])
        return {"key": summed["key"].combine_chunks(), "units": summed["units_sum"].combine_chunks()}

    links = commonest(encoded, count, int(LEAST_COUNT * UNIT))
    release(shipped)
    return links


def commonest(rows: DataFrame, count: Callable[[pa.RecordBatch], Columns], least: int) -> tuple[Array, Array]:
    """Each `key` whose `units` sum to the least or more, and that sum. The least rises until they fit the driver."""
    sums = map_batches(rows, count, "key BIGINT, units BIGINT").groupBy("key").agg(F.sum("units").alias("units"))
    while len(kept := to_arrow(sums.where(F.col("units") >= least).limit(MAX_LINKS + 1))) > MAX_LINKS:
        least *= 3
    return kept["key"].to_numpy(), kept["units"].to_numpy()
