"""Fills `difficulty` and `mean_difficulty`."""

import itertools
from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.progress import working
from bitextlake.engine.batches import Columns, map_parts
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.session import size_session
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.resume import resumable
from bitextlake.lake.scratch import Scratch, scratch_space
from bitextlake.lake.state import SliceRecord, slice_name
from bitextlake.methods.models.model import freeing_gpus
from bitextlake.testsets.difficulty.round_trip import DDL, RoundTrip
from bitextlake.testsets.difficulty.sentences import Sentences

VERSION = 1

_SENTENCES_PER_BUNDLE = {False: 256, True: 4096}


def measure_difficulty(lake: Lake, sentences: Sentences, trips: Sequence[RoundTrip]) -> int:
    """Returns how many slices it had to make."""
    made = 0
    for trip in trips:
        key = (*sentences.key, trip.pivot)
        planned = lake.state.plan("difficulty", key, sentences.inputs, VERSION, trip.identity, sentences.content)
        if not lake.state.holds(planned):
            size_session(sentences.count)
            with working(f"through {trip.pivot}"), scratch_space(lake) as scratch:
                _measure(lake, sentences, trip, planned, scratch)
            made += 1
    return made + _average(lake, sentences, sorted(trip.pivot for trip in trips))


def _measure(lake: Lake, sentences: Sentences, trip: RoundTrip, made: SliceRecord, scratch: Scratch) -> None:
    """A hash deals the sentences into bundles. Batches are made within a bundle, so partitions cannot change them."""
    texts, count = scratch.checkpoint(sentences.texts().where(F.trim("text") != "").distinct())
    if not count:
        raise UserError(f"{sentences.key[1]} has no sentence.")
    bundles, tasks = -(-count // _SENTENCES_PER_BUNDLE[trip.placement.on_gpu]), trip.placement.tasks()
    texts, columns = texts.withColumn("bundle", F.pmod(F.xxhash64("text"), F.lit(bundles))), arrow_schema(DDL).names
    alike = [s.key for s in lake.state.of_table("difficulty") if not s.stale and s.details["identity"] == trip.identity]
    known = None
    if alike:
        known, _ = scratch.checkpoint(
            lake.read("difficulty", alike).select(columns).join(texts, "text").dropDuplicates(["text"])
        )
        texts, _ = scratch.checkpoint(texts.join(known, "text", "anti"))
    trip = trip.shipped()

    def translate(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        rows = (row for batch in batches for row in batch.to_pylist())
        with freeing_gpus():
            for _, bundle in itertools.groupby(rows, lambda row: row["bundle"]):
                yield trip.run([row["text"] for row in bundle])

    def rows_of(start: int, end: int) -> DataFrame:
        is_due = F.col("bundle").between(start, end - 1)
        found = map_parts(texts.where(is_due), F.col("bundle") % tasks, tasks, translate, DDL, ["bundle", "text"])
        return found.unionByName(known.where(is_due).select(columns)) if known is not None else found

    with resumable(lake, made.name, made.fingerprint) as rounds:
        with users_sql("The round trip failed"):
            found = rounds.run(bundles, "bundles", tasks, rows_of, DDL)
        [totals] = found.agg(F.avg("difficulty").alias("mean"), F.count_if("truncated").alias("truncated")).collect()
        made.details = {"identity": trip.identity, "sentences": count, **totals.asDict()}
        files = lake.stage(
            "difficulty", found.withColumns({name: F.lit(value) for name, value in made.columns.items()})
        )
        lake.commit([Change("difficulty", [made], files)])


def _average(lake: Lake, sentences: Sentences, pivots: list[str]) -> bool:
    keys = [(*sentences.key, pivot) for pivot in pivots]
    made = lake.state.plan("mean_difficulty", sentences.key, [slice_name("difficulty", key) for key in keys], VERSION)
    if lake.state.holds(made):
        return False
    # Sorted, so that the sum does not depend on the order of the rows.
    total = F.aggregate(F.array_sort(F.collect_list("difficulty")), F.lit(0.0), lambda so_far, value: so_far + value)
    mean = F.when(F.count("difficulty") == len(pivots), total / len(pivots))
    rows = lake.read("difficulty", keys).groupBy(*made.columns, "text").agg(mean.alias("difficulty"))
    made.details = {"pivots": pivots}
    lake.commit(
        [Change("mean_difficulty", [made], lake.stage("mean_difficulty", rows.withColumn("pivots", F.lit(pivots))))]
    )
    return True
