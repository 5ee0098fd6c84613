"""Directional overlap among any number of corpora, in one pass over their key hashes."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.columns import index_in

_WORD = 64


def count_overlap(pairs: DataFrame, names: Sequence[str], checkpoint: Checkpoint) -> DataFrame:
    """The rows of `overlap`, for the corpora with those names in every language pair that has them.

    Each distinct pair gets three sets of corpora, as bits: those that hold the pair, its source key, and its
    target key. Few combinations of these occur, and all the counts follow from how often each does.
    """
    words = range((len(names) + _WORD - 1) // _WORD)
    index = index_in(names, F.col("corpus"))
    own = [F.when((index / _WORD).cast("int") == word, _bit(index)).otherwise(0) for word in words]
    distinct = pairs.groupBy("lang_pair", "src_hash", "tgt_hash").agg(
        *(F.bit_or(bits).alias(f"pair{word}") for word, bits in zip(words, own, strict=True))
    )
    described = distinct = checkpoint(distinct)[0]
    for side in ("src", "tgt"):
        holders = distinct.groupBy("lang_pair", f"{side}_hash").agg(
            *(F.bit_or(f"pair{word}").alias(f"{side}{word}") for word in words)
        )
        shared = holders.where(sum((F.bit_count(f"{side}{word}") for word in words), F.lit(0)) > 1)
        described = described.join(checkpoint(shared)[0], ["lang_pair", f"{side}_hash"], "left")
    bits = [f"{what}{word}" for what in ("pair", "src", "tgt") for word in words]
    combinations = described.groupBy("lang_pair", *bits).count().fillna(0)

    def members(what: str) -> Column:
        held = F.array(*(f"{what}{word}" for word in words))
        return F.filter(F.lit(list(names)), lambda _, i: F.get(held, (i / _WORD).cast("int")).bitwiseAND(_bit(i)) != 0)

    sets = combinations.select("lang_pair", "count", *(members(what).alias(what) for what in ("pair", "src", "tgt")))
    return _tally(checkpoint(sets)[0])


def _bit(index: Column) -> Column:
    return F.call_function("shiftleft", F.lit(1).cast("bigint"), index % _WORD)


def _tally(sets: DataFrame) -> DataFrame:
    def total(condition: Column) -> Column:
        return F.sum(F.when(condition, F.col("count")).otherwise(0))

    def holds(what: str) -> Column:
        return F.array_contains(what, F.col("other"))

    each = sets.withColumn("corpus", F.explode("pair"))
    sizes = each.groupBy("lang_pair", "corpus").agg(
        F.sum("count").alias("pairs"), total(F.size("pair") == 1).alias("unique_pairs")
    )
    shared = (
        each.withColumn("other", F.explode(F.array_union("src", "tgt")))
        .groupBy("lang_pair", "corpus", "other")
        .agg(
            total(holds("src")).alias("shared_source"),
            total(holds("tgt")).alias("shared_target"),
            F.sum("count").alias("shared_either"),
            total(holds("pair")).alias("shared_pair"),
        )
    )
    others = sizes.select("lang_pair", F.col("corpus").alias("other"))
    grid = sizes.join(others, "lang_pair", "inner").where(F.col("corpus") != F.col("other"))
    return (
        grid.join(shared, ["lang_pair", "corpus", "other"], "left")
        .fillna(0)
        .withColumn("percent", 100 * F.col("shared_either") / F.col("pairs"))
        .withColumn("new_pairs", F.col("pairs") - F.col("shared_pair"))
    )
