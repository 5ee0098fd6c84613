"""Chooses the pairs of an export, and streams them in order."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.dedup.duplicates import DuplicateSearch
from bitextlake.dedup.options import MatchOptions
from bitextlake.export.options import ExportOptions
from bitextlake.export.selection import lottery, sample
from bitextlake.lake.corpora import Corpus, keys_of
from bitextlake.lake.lake import Lake
from bitextlake.lake.numbering import Numbering
from bitextlake.lake.query import where
from bitextlake.lake.scratch import Scratch
from bitextlake.storage.location import Location

_BATCH_ROWS = 8192


def kept_pairs(lake: Lake, corpora: Sequence[Corpus], condition: str | None) -> DataFrame:
    """The kept pairs that meet the condition, numbered in the order of the corpora."""
    numbering = Numbering(corpora)
    pairs = lake.read("pairs", keys_of(corpora))
    if condition:
        pairs = where(pairs, condition, "--where")
    dropped = numbering.number(lake.read("verdicts", keys_of(corpora)).where(~F.col("kept"))).select("id")
    return numbering.number(pairs).join(dropped, "id", "anti")


def shared_with_earlier(pairs: DataFrame, corpora: Sequence[Corpus], rule: MatchOptions, scratch: Scratch) -> DataFrame:
    """Rows of `exclusions`, with `id`, for the pairs that duplicate one of an earlier corpus."""
    numbering = Numbering(corpora)
    ranked = pairs.withColumns({"scope": F.lit(0), "rank": F.col("corpus_index").cast("double")})
    search = DuplicateSearch(rule, scratch.checkpoint, between=True)
    return search.run(ranked, sum(corpus.pairs for corpus in corpora)).select(
        "id",
        numbering.lang_pair("id").alias("lang_pair"),
        numbering.corpus("id").alias("corpus"),
        numbering.pair_id("id").alias("pair_id"),
        F.lit("other_corpus").alias("reason"),
        numbering.corpus("kept_id").alias("matched_corpus"),
        numbering.pair_id("kept_id").alias("matched_id"),
        "kind",
        "similarity",
    )


def in_output_order(pairs: DataFrame, options: ExportOptions) -> DataFrame:
    """Sampled, sorted, and turned to the direction that was asked for."""
    if options.sample:
        pairs = sample(pairs, options.sample, options.seed)
    source, target = ("tgt", "src") if options.langs.flipped else ("src", "tgt")
    ordered = pairs.orderBy(lottery(options.seed, "shuffle") if options.shuffle else "id")
    return ordered.select("corpus_index", F.col(source).alias("src"), F.col(target).alias("tgt"))


def stream(folder: Location, per_corpus: Counter[int]) -> Iterator[pa.RecordBatch]:
    """The batches of a sorted result, one at a time. Counts the rows of each corpus as they pass."""
    parts = [file for file in folder.children() if file.name.startswith("part-")]
    for part in sorted(parts, key=lambda file: (int(file.name.split("-")[1]), file.name)):
        with part.open() as file:
            for batch in pq.ParquetFile(file).iter_batches(_BATCH_ROWS, use_threads=False):
                for found in batch["corpus_index"].value_counts().to_pylist():
                    per_corpus[found["values"]] += found["counts"]
                yield batch
