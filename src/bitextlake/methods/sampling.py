"""Seeded sampling and ordering. Both rest on a hash of the seed and a row."""

from itertools import accumulate

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

_BIN_SHIFT = 50


def seeded_hash(seed: int, purpose: str, *columns: str) -> Column:
    """A number that looks random, for each value of the columns, or else of `id`. Each purpose has its own draw."""
    return F.xxhash64(F.lit(seed).cast("bigint"), F.lit(purpose), *(columns or ["id"]))


def sample(rows: DataFrame, size: int, seed: int) -> DataFrame:
    """Exactly `size` rows, or all if there are fewer. A smaller sample is part of a larger one.

    A histogram locates the highest hash in the sample, so only one bin's rows are ever sorted.
    """
    ticket = seeded_hash(seed, "sample")
    bin_of = F.shiftright(ticket, _BIN_SHIFT)
    bins = sorted(rows.groupBy(bin_of).count().collect())
    for (number, count), reached in zip(bins, accumulate(count for _, count in bins), strict=True):
        if reached >= size:
            tickets = rows.where(bin_of == number).select(ticket.alias("ticket"))
            last = tickets.orderBy("ticket").limit(size - (reached - count)).agg(F.max("ticket")).collect()
            return rows.where(ticket <= last[0][0])
    return rows
