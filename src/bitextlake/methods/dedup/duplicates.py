"""Finds the duplicates among pairs: DataFrame in, DataFrame out."""

from collections import Counter
from functools import reduce
from operator import and_, or_

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.ranking import first_rows
from bitextlake.methods.dedup.candidates import comparable, identity, is_key_bucket, propose, share_buckets, verify
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.methods.dedup.resolve import resolve

LEADERS = 3
"""How many of a crowded bucket's best members the others are compared with, in a round."""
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
        copies, removed = self._copies(pairs), None
        if self._rule.fuzzy or self._rule.by == "either":
            copies, _ = self._checkpoint(copies)
            removed = self._alike(pairs.join(copies, "id", "anti"), count)
        if removed is None:
            return self._with_kinds(copies)
        # A copy whose original went is a duplicate of the pair kept in its place.
        heirs = removed.select(F.col("id").alias("original"), "kept_id", "similarity")
        orphans = copies.select("id", F.col("kept_id").alias("original")).join(heirs, "original", "inner")
        duplicates = removed.unionByName(orphans.drop("original"))
        facts = self._involved(pairs.select(*self._facts()), duplicates, "id", "kept_id")
        kept = facts.toDF(*(f"kept_{name}" for name in facts.columns))
        described = duplicates.join(facts, "id", "inner").join(kept, "kept_id", "inner")
        others = copies.join(heirs.select(F.col("original").alias("kept_id")), "kept_id", "anti")
        return self._with_kinds(described).unionByName(self._with_kinds(others))

    def _facts(self) -> list[Column]:
        """What tells the kind of a duplicate. 64 bits are plenty for a text that is compared with one other."""
        texts = [F.xxhash64(side).alias(f"{side}_text") for side in self._rule.sides]
        keys = [F.xxhash64(f"{side}_hash").alias(f"{side}_key") for side in self._rule.sides]
        return [F.col("rank"), F.col("id"), *texts, *keys]

    def _copies(self, pairs: DataFrame) -> DataFrame:
        """Pairs that are identical to a better one, with the facts of both. They match whatever it matches."""
        group = ["scope", *(f"{side}_identity" for side in self._rule.sides)]
        hashed = pairs.withColumns({f"{side}_identity": identity(side, self._rule) for side in self._rule.sides})
        # Counting 64-bit digests is far quicker than grouping by the full hashes, and most pairs occur once.
        hashed = hashed.withColumn("digest", F.xxhash64(*group))
        repeated, _ = self._checkpoint(hashed.groupBy("digest").count().where(F.col("count") > 1).select("digest"))
        hashed, _ = self._checkpoint(hashed.join(repeated, "digest", "semi").select(*self._facts(), *group))
        facts = hashed.drop(*group).columns
        originals = (
            hashed.groupBy(*group)
            .agg(F.min(F.struct(*facts)).alias("best"))
            .select(*group, *(F.col("best")[name].alias(f"kept_{name}") for name in facts))
        )
        joined = hashed.join(self._checkpoint(originals)[0], group, "inner").drop(*group)
        return joined.where(F.col("id") != F.col("kept_id")).withColumn("similarity", F.lit(1.0))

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
            leaders, rows = self._checkpoint(first_rows(survivors, "bucket", ["rank", "id"], LEADERS).drop("place"))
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

    def _with_kinds(self, described: DataFrame) -> DataFrame:
        """A kind describes a duplicate and its kept pair, whichever step brought the two together."""

        def same(fact: str) -> Column:
            equal = (F.col(f"{side}_{fact}") == F.col(f"kept_{side}_{fact}") for side in self._rule.sides)
            return reduce(or_ if self._rule.by == "either" else and_, equal)

        kind = F.when(same("text"), "exact").when(same("key"), "near").otherwise("fuzzy")
        if self._between:
            described = described.where(F.col("kept_rank") < F.col("rank"))
        return described.select("id", "kept_id", kind.alias("kind"), "similarity")
