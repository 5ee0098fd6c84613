"""How much of a test set the pairs of each system lack."""

from collections.abc import Sequence

from pyspark.sql import functions as F

from bitextlake.corpus.testsets import Test
from bitextlake.engine.columns import index_in
from bitextlake.engine.session import size_session
from bitextlake.scoring.buckets.vocabulary import TestWords


def unknown_rates(test: Test, systems: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each system, the `oov_` columns of `experiments`."""
    lake, keys = test.lake, [(test.key[0], name, test.key[2]) for name in systems]
    size_session(sum(made.details["pairs"] for made in lake.state.of_table("systems") if made.key in keys))
    words, sides = TestWords(test, lake), ["tgt", "src"] if test.direction.flipped else ["src", "tgt"]
    number = index_in(list(systems), F.col("system"))
    pairs = lake.read("training_pairs", keys).select(number, *sides).toDF("bucket", "src", "tgt")
    rates = words.unknown(pairs, [(at, at + 1) for at in range(len(systems))])
    return {
        name: {f"oov_{row.side}_{unit}s": getattr(row, f"{unit}_percent") for row in own for unit in ("token", "type")}
        for name, own in zip(systems, rates, strict=True)
    }
