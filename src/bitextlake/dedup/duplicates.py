"""Finds the duplicates among pairs: DataFrame in, DataFrame out."""

from collections import Counter
from functools import reduce
from operator import and_, or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.dedup.candidates import comparable, identity, is_key_bucket, leaders_of, propose, share_buckets, verify
from bitextlake.dedup.options import MatchOptions
from bitextlake.dedup.resolve import resolve
from bitextlake.spark.batches import Checkpoint

LSH_ROUNDS = 4
KEY_ROUNDS = 40


class DuplicateSearch:
    """One search. Its pairs have the columns of `pairs`, and these:

    - `id`, which is unique among them;
    - `scope`, an integer: only pairs of one scope are compared;
    - `rank`, a double: of two pairs that match, the one with the lower rank and then id is kept.

    With `between`, pairs of equal rank are never duplicates of each other.
    """

    def __init__(self, rule: MatchOptions, checkpoint: Checkpoint, between: bool = False) -> None:
        self._rule = rule
        self._checkpoint = checkpoint
        self._between = between
        self.counts: Counter[str] = Counter()

    def run(self, pairs: DataFrame, count: int) -> DataFrame:
        """Rows of `id`, `kept_id`, `kind` and `similarity`. `count` is about the number of pairs."""
        copies, _ = self._checkpoint(self._copies(pairs))
        found = copies.select("id", F.col("original").alias("kept_id"), F.lit(1.0).alias("similarity"))
        if self._rule.fuzzy or self._rule.by == "either":
            removed = self._alike(pairs.join(copies, "id", "anti"), count)
            if removed is not None:
                found = removed.unionByName(_following(copies, removed))
        return self._with_kinds(found, pairs)

    def _copies(self, pairs: DataFrame) -> DataFrame:
        """Pairs that are identical to a better one. They match whatever it matches, and share its fate."""
        sides = self._rule.sides
        hashed = pairs.select("id", "rank", "scope", *(identity(side, self._rule).alias(side) for side in sides))
        # Counting 64-bit digests is far quicker than grouping by the full hashes, and most pairs occur once.
        hashed = hashed.withColumn("digest", F.xxhash64("scope", *sides))
        repeated, _ = self._checkpoint(hashed.groupBy("digest").count().where(F.col("count") > 1).select("digest"))
        hashed, _ = self._checkpoint(hashed.join(repeated, "digest", "semi").drop("digest"))
        originals = (
            hashed.groupBy("scope", *sides)
            .agg(F.min(F.struct("rank", "id")).alias("best"))
            .select("scope", *sides, F.col("best.id").alias("original"))
        )
        joined = hashed.join(self._checkpoint(originals)[0], ["scope", *sides], "inner")
        return joined.where(F.col("id") != F.col("original")).select("id", "original")

    def _alike(self, pairs: DataFrame, count: int) -> DataFrame | None:
        """Distinct pairs that match a better kept pair, or None if no two share a bucket."""
        shared, rows = self._checkpoint(share_buckets(pairs, count, self._rule).distinct())
        if not rows:
            return None
        suspects = self._involved(comparable(pairs, self._rule), shared, "id", "other")
        members = shared.where(F.col("bucket").isNotNull()).select("bucket", "id", "rank")

        # Each round, a crowded bucket's surviving members are compared with its best few. In an LSH bucket
        # those then retire, so that the next round tries others. Decisions are always made afresh from all
        # the matches so far, so a pair whose match has itself gone comes back.
        matches, total = self._matches(shared.where(F.col("other").isNotNull()).select("id", "other"), suspects)
        removed, _ = self._checkpoint(resolve(matches, total, self._checkpoint))
        for number in range(KEY_ROUNDS if self._rule.by == "either" else LSH_ROUNDS):
            members = members.where(is_key_bucket()) if number == LSH_ROUNDS else members
            survivors = members.join(removed, "id", "anti")
            leaders, rows = self._checkpoint(leaders_of(survivors))
            if not rows:
                break
            if not number:
                suspects = self._involved(suspects, members, "id")
            more, rows = self._matches(propose(survivors, leaders, self._between), suspects)
            if rows:
                matches, total = matches.unionByName(more), total + rows
                removed, _ = self._checkpoint(resolve(matches, total, self._checkpoint))
            elif number + 1 >= LSH_ROUNDS or not self._rule.fuzzy:
                break
            members, _ = self._checkpoint(members.join(leaders.where(~is_key_bucket()), ["bucket", "id"], "anti"))
        return removed

    def _involved(self, pairs: DataFrame, rows: DataFrame, *columns: str) -> DataFrame:
        """The pairs that those columns name. Knowing how few the ids are, Spark broadcasts them."""
        ids, _ = self._checkpoint(rows.select(F.explode(F.array_compact(F.array(*columns))).alias("id")).distinct())
        return self._checkpoint(pairs.join(ids, "id", "semi"))[0]

    def _matches(self, candidates: DataFrame, suspects: DataFrame) -> tuple[DataFrame, int]:
        candidates, count = self._checkpoint(candidates)
        self.counts["comparisons"] += count
        return self._checkpoint(verify(candidates, suspects, self._rule, self._between))

    def _with_kinds(self, found: DataFrame, pairs: DataFrame) -> DataFrame:
        """A kind describes a duplicate and its kept pair, whichever step brought the two together."""
        sides = self._rule.sides
        # 64 bits are plenty here: each text is compared with one other.
        hashes = [F.xxhash64(side).alias(f"{side}_text") for side in sides]
        facts = pairs.select("id", "rank", *hashes, *(f"{side}_hash" for side in sides))
        facts = self._involved(facts, found, "id", "kept_id")
        kept = facts.toDF(*(f"kept_{name}" for name in facts.columns))

        def same(fact: str) -> Column:
            equal = (F.col(f"{side}_{fact}") == F.col(f"kept_{side}_{fact}") for side in sides)
            return reduce(or_ if self._rule.by == "either" else and_, equal)

        kind = F.when(same("text"), "exact").when(same("hash"), "near").otherwise("fuzzy")
        described = found.join(facts, "id", "inner").join(kept, "kept_id", "inner")
        if self._between:
            described = described.where(F.col("kept_rank") < F.col("rank"))
        return described.select("id", "kept_id", kind.alias("kind"), "similarity")


def _following(copies: DataFrame, removed: DataFrame) -> DataFrame:
    """Each copy as a duplicate of its original or, if that went, of the pair kept in its place."""
    return copies.join(removed.withColumnRenamed("id", "original"), "original", "left").select(
        "id",
        F.coalesce("kept_id", "original").alias("kept_id"),
        F.coalesce("similarity", F.lit(1.0)).alias("similarity"),
    )
