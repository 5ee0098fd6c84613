"""Draws the items of an audit, and deals them out to annotators."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.audit.audits import Item, item_id
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.scratch import Scratch
from bitextlake.methods.buckets import quantile_edges, with_bucket
from bitextlake.testsets.goals import even_quotas

UNSCORED = -1


def with_strata(
    pairs: DataFrame, edges: Sequence[float] | None, quantiles: int, scratch: Scratch
) -> tuple[DataFrame, list[float]]:
    """Adds `stratum` by `score`. Without `edges`, they are those of so many quantiles."""
    pairs = pairs.withColumn("scope", F.lit(0))
    if not edges:
        scored, count = scratch.checkpoint(
            pairs.where("score IS NOT NULL").select("scope", F.col("pair_id").alias("id"), "score")
        )
        if not count:
            raise UserError("No pair has that score, so there is nothing to stratify by.")
        [edges] = quantile_edges(scored, [count], quantiles, scratch.checkpoint)
    return with_bucket(pairs, {0: edges}).withColumn("stratum", F.coalesce("bucket", F.lit(UNSCORED))), list(edges)


def draw(pairs: DataFrame, corpus: str, size: int, seed: str) -> tuple[list[Item], dict[str, int]]:
    """As many from each stratum. Also gives the strata's sizes. Only a few more than are wanted come to the driver."""
    sizes = {str(stratum): count for stratum, count in sorted(pairs.groupBy("stratum").count().collect())}
    if not sizes:
        raise UserError(f"{corpus} has no pair to sample.")
    if size < len(sizes):
        raise UserError(f"{corpus} has {len(sizes)} strata, so --size must be at least that.")
    quotas = even_quotas(sizes, size)
    rates = [F.lit(part) for s, n in quotas.items() for part in (int(s), (n + 8 * math.sqrt(n) + 30) / sizes[s])]
    ticket = F.xxhash64(F.lit(seed), F.lit(corpus), "pair_id") / 2.0**64 + 0.5
    drawn = pairs.select("pair_id", "src", "tgt", "stratum", ticket.alias("ticket"))
    rows = to_arrow(drawn.where(F.col("ticket") <= F.element_at(F.create_map(*rates), F.col("stratum")))).sort_by(
        "ticket"
    )
    items, taken = [], Counter[int]()
    for row in rows.drop("ticket").to_pylist():
        taken[row["stratum"]] += 1
        if taken[row["stratum"]] <= quotas[str(row["stratum"])]:
            items.append(
                row | {"corpus": corpus, "item": item_id(seed, corpus, row["pair_id"], row["src"], row["tgt"])}
            )
    return items, sizes


def deal(items: Sequence[Item], annotators: Sequence[str], shared: int) -> None:
    """Sets each item's `annotators`. The shared items and each one's own are even over corpora and strata."""
    by_corpus: dict[str, list[Item]] = defaultdict(list)
    for item in sorted(items, key=lambda item: (item["stratum"], item["item"])):
        by_corpus[item["corpus"]].append(item)
    quotas, turn = even_quotas({name: len(found) for name, found in by_corpus.items()}, shared), 0
    for corpus, found in sorted(by_corpus.items()):
        for at, item in enumerate(found):
            if (at + 1) * quotas[corpus] // len(found) > at * quotas[corpus] // len(found):
                item["annotators"] = list(annotators)
            else:
                item["annotators"], turn = [annotators[turn % len(annotators)]], turn + 1


def batch_of(items: Sequence[Item], annotator: str) -> list[dict[str, Any]]:
    """All that an annotator may see, in an order of their own."""
    own = [{name: item[name] for name in ("item", "src", "tgt")} for item in items if annotator in item["annotators"]]
    return sorted(own, key=lambda item: fingerprint(annotator, item["item"]))
