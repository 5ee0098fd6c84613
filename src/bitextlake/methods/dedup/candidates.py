"""Proposes which pairs to compare, and compares them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Columns, map_batches, map_partitions, map_parts
from bitextlake.engine.ranking import first_rows
from bitextlake.engine.session import core_count
from bitextlake.methods.dedup import buckets
from bitextlake.methods.dedup.letters import hashes_and_lengths, letter_counts
from bitextlake.methods.dedup.minhash import Banding
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.text.buffers import Array, mask
from bitextlake.text.grams import jaccard
from bitextlake.text.keys import keys

PROPOSALS = 8
"""The most comparisons that a pair gets from all its crowded buckets, in a round."""
MATCHES_DDL = "id BIGINT, rank DOUBLE, other BIGINT, other_rank DOUBLE, similarity DOUBLE"

_ENTRIES_PER_PARTITION = 4_000_000
_KEY_BIT = np.uint64(1)


def identity(side: str, rule: MatchOptions) -> Column:
    """128 bits that are equal when the sides are near duplicates or, without those, exact ones."""
    return F.col(f"{side}_hash") if rule.near else F.md5(side).cast("binary")


def is_key_bucket() -> Column:
    """Whether `bucket` holds pairs that are identical on a side, rather than an LSH band."""
    return F.col("bucket").bitwiseAND(int(_KEY_BIT)) != 0


def share_buckets(pairs: DataFrame, count: int, rule: MatchOptions) -> DataFrame:
    """Rows (id, other) from small buckets, and rows (id, bucket, rank) for the members of crowded ones."""
    either = rule.by == "either"
    banding = Banding(rule.threshold) if rule.fuzzy else None
    groups = [(side,) for side in rule.sides] if either else [rule.sides]
    per_pair = len(groups) * ((banding.bands if banding else 0) + either)
    partitions = max(core_count(), count * per_pair // _ENTRIES_PER_PARTITION + 1)

    def entries(batch: pa.RecordBatch) -> Array:
        columns = []
        for number, sides in enumerate(groups):
            if banding:
                side_keys = [keys(batch[side]) for side in sides]
                salts = (batch["scope"].to_numpy() * len(groups) + number).astype(np.uint64)
                salts += _short_sides(side_keys, rule.min_fuzzy_letters)
                columns.append(banding.buckets(side_keys, salts) & ~_KEY_BIT)
            if either:
                columns.append(batch[f"{sides[0]}_bucket"].to_numpy().view(np.uint64)[:, None] | _KEY_BIT)
        return buckets.make_entries(np.hstack(columns), batch["id"].to_numpy(), batch["rank"].to_numpy())

    def send(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        return buckets.send(map(entries, batches), partitions)

    texts = rule.sides if banding else ()
    hashes = [F.xxhash64("scope", F.lit(s), identity(s, rule)).alias(f"{s}_bucket") for s in rule.sides if either]
    parcels = map_partitions(pairs.select("id", "scope", "rank", *texts, *hashes), send, buckets.PARCELS_DDL)
    return map_parts(
        parcels, F.col("partition"), partitions, lambda _, held: buckets.receive(held), buckets.FINDINGS_DDL
    )


def _short_sides(side_keys: list[pa.Array], min_letters: int) -> Array:
    """A hash of each row's short sides, or 0. Pairs that differ there cannot match, so they need share no bucket."""
    combined = np.zeros(len(side_keys[0]), np.uint64)
    for hashes, lengths in map(hashes_and_lengths, side_keys):
        combined = combined * np.uint64(3) + hashes * (lengths < min_letters)
    return combined


def propose(members: DataFrame, leaders: DataFrame, between: bool) -> DataFrame:
    """For each member, the better leaders that it shares the most buckets with."""
    leaders = leaders.select("bucket", F.col("id").alias("other"), F.col("rank").alias("other_rank"))
    shared = members.join(leaders, "bucket", "inner").where(_is_better(between)).groupBy("id", "other", "other_rank")
    return first_rows(shared.count(), "id", ["-count", "other_rank", "other"], PROPOSALS).select("id", "other")


def comparable(pairs: DataFrame, rule: MatchOptions) -> DataFrame:
    """What `verify` needs of each pair."""
    sides = [F.col(side) if rule.fuzzy else identity(side, rule).alias(side) for side in rule.sides]
    return pairs.select("id", "scope", "rank", *sides)


def verify(candidates: DataFrame, pairs: DataFrame, rule: MatchOptions, between: bool) -> DataFrame:
    """The candidates that really match, with their similarity. `pairs` comes from `comparable`."""
    others = pairs.toDF("other", *(f"other_{name}" for name in pairs.columns[1:]))
    joined = (
        candidates.join(others, "other", "inner")
        .join(pairs, "id", "inner")
        .where((F.col("scope") == F.col("other_scope")) & _is_better(between))
    )
    if not rule.fuzzy:
        same = (F.col("src") == F.col("other_src")) | (F.col("tgt") == F.col("other_tgt"))
        return joined.where(same).select("id", "rank", "other", "other_rank", F.lit(1.0).alias("similarity"))

    def matches(batch: pa.RecordBatch) -> Columns:
        by_side = [_similarity(batch[side], batch[f"other_{side}"], rule.min_fuzzy_letters) for side in rule.sides]
        similarity = np.max(by_side, axis=0) if rule.by == "either" else np.min(by_side, axis=0)
        return batch.append_column("similarity", pa.array(similarity)).filter(similarity >= rule.threshold)

    return map_batches(joined, matches, MATCHES_DDL)


def _similarity(texts: pa.Array, others: pa.Array, min_letters: int) -> Array:
    """It is 0 for keys that differ, if either is short: there, one word is the meaning."""
    ours, theirs = keys(texts), keys(others)
    are_long = np.minimum(letter_counts(ours), letter_counts(theirs)) >= min_letters
    return np.where(are_long, jaccard(ours, theirs), mask(pc.equal(ours, theirs)))


def _is_better(between: bool) -> Column:
    by_rank = F.col("other_rank") < F.col("rank")
    return by_rank if between else by_rank | (F.col("other_rank") == F.col("rank")) & (F.col("other") < F.col("id"))
