"""Trains an alignment model by EM on the executors. The driver holds only the model, whose size is bounded."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.progress import working
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import broadcast, release
from bitextlake.methods.align.model import ITERATIONS, LEAST_COUNT, MAX_TOKENS, UNIT, Model, expected_links
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged, row_numbers
from bitextlake.text.tokens import Tokens, tokenise

MAX_WORDS = 300_000
"""The rarer words of a side share one id, the last."""
MAX_LINKS = 10_000_000

SIDES = ("src", "tgt")


def numbered(pairs: DataFrame, languages: Sequence[str], words: list[pa.Array], checkpoint: Checkpoint) -> DataFrame:
    """Rows of `src` and `tgt`, with each word as its place among the `words` of its side."""
    shipped = broadcast(words)

    def encode(batch: pa.RecordBatch) -> Columns:
        columns = {}
        for side, known, tokens in zip(SIDES, shipped.value, _tokenised(batch, languages), strict=True):
            ids = pc.index_in(tokens.words, value_set=known).fill_null(len(known)).take(tokens.ids)
            columns[side] = pa.ListArray.from_arrays(tokens.offsets, ids)
        return columns

    encoded, _ = checkpoint(map_batches(pairs, encode, "src ARRAY<INT>, tgt ARRAY<INT>"))
    release(shipped)
    return encoded


def train_model(encoded: DataFrame, frequencies: list[Array]) -> Model:
    """From numbered pairs, whose order and partitions change nothing, and how often each word of each side occurs."""
    model = Model.of(np.empty(0, np.int64), np.empty(0, np.int64), frequencies)
    for iteration in range(ITERATIONS):
        with working(f"EM iteration {iteration + 1} of {ITERATIONS}"):
            model = Model.of(*_count_links(encoded, model), frequencies)
    return model


def _tokenised(batch: pa.RecordBatch, languages: Sequence[str]) -> Iterator[Tokens]:
    return (tokenise(batch[side], language) for side, language in zip(SIDES, languages, strict=True))


def count_words(pairs: DataFrame, languages: Sequence[str]) -> tuple[list[pa.Array], list[Array]]:
    """Each side's commonest words by falling frequency, and how often each occurs."""

    def count(batch: pa.RecordBatch) -> Columns:
        sides = list(_tokenised(batch, languages))
        usable = np.maximum(*(np.diff(tokens.offsets) for tokens in sides)) <= MAX_TOKENS
        counts = [np.bincount(t.ids[usable[row_numbers(t.offsets)]], minlength=len(t.words)) for t in sides]
        words = pa.concat_arrays([tokens.words for tokens in sides])
        return {"side": np.repeat([0, 1], list(map(len, counts))), "word": words, "count": np.concatenate(counts)}

    counted = map_batches(pairs, count, "side INT, word STRING, count BIGINT")
    totals = counted.groupBy("side", "word").agg(F.sum("count").alias("count")).where(F.col("count") > 0)
    ranked = to_arrow(totals.orderBy(F.desc("count"), "word", "side").limit(2 * MAX_WORDS))
    sides = [ranked.filter(pc.field("side") == side).slice(0, MAX_WORDS) for side in (0, 1)]
    words = [side["word"].combine_chunks().cast(pa.large_string()) for side in sides]
    return words, [np.append(side["count"].to_numpy(), 0) for side in sides]


def _count_links(encoded: DataFrame, model: Model) -> tuple[Array, Array]:
    shipped = broadcast(model)

    def count(batch: pa.RecordBatch) -> Columns:
        keys, units = expected_links(shipped.value, Ragged.of(batch["src"]), Ragged.of(batch["tgt"]))
        by_key = pa.table({"key": keys, "units": units}).group_by("key", use_threads=False)
        summed = by_key.aggregate([("units", "sum")])
        return {"key": summed["key"].combine_chunks(), "units": summed["units_sum"].combine_chunks()}

    links = commonest(encoded, count, int(LEAST_COUNT * UNIT))
    release(shipped)
    return links


def commonest(rows: DataFrame, count: Callable[[pa.RecordBatch], Columns], least: int) -> tuple[Array, Array]:
    """Each `key` whose `units` sum to the least or more, and that sum. The least rises until they fit the driver."""
    sums = map_batches(rows, count, "key BIGINT, units BIGINT").groupBy("key").agg(F.sum("units").alias("units"))
    while len(kept := to_arrow(sums.where(F.col("units") >= least).limit(MAX_LINKS + 1))) > MAX_LINKS:
        least *= 3
    return kept["key"].to_numpy(), kept["units"].to_numpy()
