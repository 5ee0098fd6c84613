"""Directional overlap among any number of corpora, from their key hashes."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint, Columns, map_partitions
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.rows import union_of

_CORPUS = ["lang_pair", "corpus"]
_PAIR = ["lang_pair", "src_hash", "tgt_hash"]


def count_overlap(pairs: DataFrame, checkpoint: Checkpoint) -> tuple[DataFrame, DataFrame]:
    """The rows of `overlap`: one for each two corpora of a language pair. And, far cheaper, those that are not zero.

    A distinct pair that shares a side gets three sets of corpora: those that hold the pair, its source key, and its
    target key. All the counts follow from how often each combination of sets occurs.
    """
    distinct = checkpoint(pairs.select(*_PAIR, "corpus").distinct())[0]
    sharing = checkpoint(_sharing_a_side(distinct, checkpoint))[0]
    sets = sharing.groupBy(*_PAIR).agg(_holders("pair"))
    for side in ("src", "tgt"):
        key = ["lang_pair", f"{side}_hash"]
        sets = sets.join(sharing.groupBy(*key).agg(_holders(side)), key, "inner")
    combinations = checkpoint(sets.groupBy("lang_pair", "pair", "src", "tgt").count())[0]
    each = combinations.withColumn("corpus", F.explode("pair"))

    repeated = each.where(F.size("pair") > 1).groupBy(*_CORPUS).agg(F.sum("count").alias("repeated"))
    sizes = distinct.groupBy(*_CORPUS).agg(F.count("*").alias("pairs")).join(repeated, _CORPUS, "left").fillna(0)
    sizes, shared = checkpoint(sizes)[0], checkpoint(_shared(each))[0]
    rows = shared.join(_grid(sizes), [*_CORPUS, "other"], "right")
    return _rows(rows), _rows(shared.join(sizes, _CORPUS, "inner"))


def _grid(sizes: DataFrame) -> DataFrame:
    """Each row with each `other` corpus. It streams, where the embedded engine would hold a join's result in memory."""
    held = {name: pa.array(corpora) for name, corpora in sizes.groupBy("lang_pair").agg(_holders("corpora")).collect()}

    def kernel(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for row in (row for batch in batches for row in batch.to_pylist()):
            others = held[row["lang_pair"]]
            yield {name: pa.repeat(value, len(others)) for name, value in row.items()} | {"other": others}

    return map_partitions(sizes, kernel, f"{ddl_of(sizes)}, other STRING").where(F.col("corpus") != F.col("other"))


def _rows(counts: DataFrame) -> DataFrame:
    return (
        counts.fillna(0)
        .withColumn("percent", 100 * F.col("shared_either") / F.col("pairs"))
        .withColumn("new_pairs", F.col("pairs") - F.col("shared_pair"))
        .withColumn("unique_pairs", F.col("pairs") - F.col("repeated"))
    )


def _sharing_a_side(distinct: DataFrame, checkpoint: Checkpoint) -> DataFrame:
    """Most pairs share none. Finding the others takes only numbers, which are far quicker to aggregate than sets."""
    rows, corpus = distinct, F.xxhash64("corpus")
    for side in ("src", "tgt"):
        key = ["lang_pair", f"{side}_hash"]
        shared = distinct.groupBy(*key).agg((F.min(corpus) != F.max(corpus)).alias(side)).where(F.col(side))
        rows = rows.join(checkpoint(shared)[0], key, "left")
    return rows.where(F.col("src") | F.col("tgt")).select(distinct.columns)


def _holders(name: str) -> Column:
    return F.sort_array(F.collect_set("corpus")).alias(name)


def _shared(each: DataFrame) -> DataFrame:
    """The counts for each two corpora that share anything."""
    sets = {
        "source": F.col("src"),
        "target": F.col("tgt"),
        "either": F.array_union("src", "tgt"),
        "pair": F.col("pair"),
    }
    entries = (
        each.select(*_CORPUS, "count", F.lit(kind).alias("kind"), F.explode(members).alias("other"))
        for kind, members in sets.items()
    )
    totals = (F.sum(F.when(F.col("kind") == kind, F.col("count"))).alias(f"shared_{kind}") for kind in sets)
    rows = union_of(entries).where(F.col("corpus") != F.col("other"))
    return rows.groupBy(*_CORPUS, "other").agg(*totals)
