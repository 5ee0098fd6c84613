"""Retrieves, filters and scores candidate pairs, in blocks that fit a worker's memory.

Which sentences share a block depends on their text alone, so the candidates do not depend on the engine's partitions.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Checkpoint, Columns, map_parts
from bitextlake.engine.ranking import first_rows
from bitextlake.engine.session import core_count
from bitextlake.methods.lexacc.measure import Lexacc, weighted
from bitextlake.methods.lexacc.retrieval import index_of, search
from bitextlake.text.grams import jaccard
from bitextlake.text.keys import keys

BLOCK_SENTENCES = 400_000
POSTINGS = 20_000
"""The most that the search for one sentence reads, in all blocks together."""
COPY_FROM = 0.7
"""Two sentences with this similarity are one text, not a translation."""
NEIGHBOURS = 4
UNIT = 10**6
"""Scores travel as whole millionths, whose sums do not depend on the order of adding."""

_LEAST_POSTINGS, _LEAST_WANTED = 2000, 2
_QUERIES_PER_STEP = 10_000
_LEAST_TASK_SENTENCES = 5000
_ENDS: Any = ("left", "right")
_DDL = "`group` BIGINT, src_key BIGINT, tgt_key BIGINT, src_place BIGINT, tgt_place BIGINT, score BIGINT"


def candidates(members: DataFrame, sizes: Sequence[int], is_aligned: bool, lexacc: Any, wanted: int) -> DataFrame:
    """Rows of each side's `key` and `place`, and `score`. `lexacc` is a broadcast, and `sizes` count each side."""
    blocks = [1, 1] if is_aligned else [-(-size // BLOCK_SENTENCES) for size in sizes]
    units = -(-max(sizes) // BLOCK_SENTENCES) if is_aligned else blocks[0] * blocks[1]
    # Where there are more cores than units, several tasks index the same unit and share out its searches.
    shares = max(1, min(core_count() // units, sum(sizes) // _LEAST_TASK_SENTENCES))
    rows = members.withColumn("unit", F.pmod(F.xxhash64("group"), F.lit(units)) if is_aligned else _units(blocks))
    rows = rows.withColumn("share", F.explode(F.sequence(F.lit(0), F.lit(shares - 1))))
    limits = [(max(min(wanted, _LEAST_WANTED), -(-wanted // n)), max(_LEAST_POSTINGS, POSTINGS // n)) for n in blocks]

    def run(task: int, batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        table = pa.Table.from_batches(batches).sort_by([("group", "ascending"), ("place", "ascending")])
        sides = [table.filter(pc.field("side") == side) for side in (0, 1)]
        if all(map(len, sides)):
            yield from _search_unit(lexacc.value, sides, limits, task % shares, shares)

    scored = map_parts(rows, F.col("unit") * shares + F.col("share"), units * shares, run, _DDL)
    firsts = [F.min_by(name, "group").alias(name) for name in ("src_place", "tgt_place")]
    return scored.groupBy("src_key", "tgt_key").agg(*firsts, F.max("score").alias("score"))


def with_margin(candidates: DataFrame, chance: float, least: float, checkpoint: Checkpoint) -> DataFrame:
    """Those whose `margin` reaches `least`. `chance` is the score that stands in for a missing candidate.

    The margin is how far a score stands above those of its two sentences' other candidates. For the best candidate
    of both, it is its score less the mean of their next three.
    """
    rows = candidates.where(F.col("score") >= least * UNIT)
    for side in ("src", "tgt"):
        nearest = first_rows(candidates.select(f"{side}_key", "score"), f"{side}_key", ["-score"], NEIGHBOURS)
        total = F.sum("score") + (NEIGHBOURS - F.count("*")) * round(chance * UNIT)
        sums, _ = checkpoint(nearest.groupBy(f"{side}_key").agg(total.alias(f"{side}_sum")))
        rows = rows.join(sums, f"{side}_key", "inner")
    margin = F.round((2 * NEIGHBOURS * F.col("score") - F.col("src_sum") - F.col("tgt_sum")) / (2 * NEIGHBOURS - 2))
    return rows.select(*candidates.columns, (margin / UNIT).alias("margin")).where(F.col("margin") >= least)


def _units(blocks: Sequence[int]) -> Column:
    """Each block of sources meets each block of targets."""
    row, column = F.pmod("key", F.lit(blocks[0])), F.pmod("key", F.lit(blocks[1]))
    across = F.sequence(row * blocks[1], (row + 1) * blocks[1] - 1)
    down = F.sequence(column, column + (blocks[0] - 1) * blocks[1], F.lit(blocks[1]))
    return F.explode(F.when(F.col("side") == 0, across).otherwise(down))


def _search_unit(
    lexacc: Lexacc, sides: Sequence[pa.Table], limits: Sequence[tuple[int, int]], share: int, shares: int
) -> Iterator[Columns]:
    """`limits` has the number of results and of postings for a search of each side."""
    texts, groups = [side["text"].combine_chunks() for side in sides], [side["group"].to_numpy() for side in sides]
    sentences, folded = list(map(lexacc.sentences, texts, (0, 1))), list(map(keys, texts))
    for ours, theirs in ((0, 1), (1, 0)):
        index, mine = index_of(sentences[theirs], lexacc.stem_count(theirs)), np.arange(share, len(texts[ours]), shares)
        for rows in np.array_split(mine, len(mine) // _QUERIES_PER_STEP + 1):
            spans = np.stack([np.searchsorted(groups[theirs], groups[ours][rows], end) for end in _ENDS], axis=1)
            hits = search(sentences[ours], rows, spans, lexacc.tables[ours], index, *limits[theirs])
            s, t = hits[ours], hits[theirs]
            scores = weighted(lexacc.features_of(sentences[0], s, sentences[1], t), lexacc.weights)
            viable = jaccard(folded[0].take(s), folded[1].take(t)) < COPY_FROM
            columns = {"group": groups[0][s[viable]], "score": np.round(scores[viable] * UNIT).astype(np.int64)}
            for name, side, chosen in zip(("src", "tgt"), sides, (s[viable], t[viable]), strict=True):
                columns |= {f"{name}_{fact}": side[fact].take(chosen).to_numpy() for fact in ("key", "place")}
            yield columns
