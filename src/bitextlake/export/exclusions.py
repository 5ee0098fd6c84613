"""Kept pairs that an export leaves out. Each function gives rows of `exclusions`, with `id`."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.dedup.duplicates import DuplicateSearch
from bitextlake.dedup.lookup import SentenceIndex
from bitextlake.dedup.options import MatchOptions
from bitextlake.lake.corpora import Corpus
from bitextlake.lake.numbering import Numbering
from bitextlake.spark.batches import Checkpoint, Columns, map_batches
from bitextlake.text.normalise import PROFILES

TEST_THRESHOLD = 0.8


def shared_with_earlier(
    pairs: DataFrame, corpora: Sequence[Corpus], rule: MatchOptions, checkpoint: Checkpoint
) -> DataFrame:
    """The pairs that duplicate one of an earlier corpus."""
    numbering = Numbering(corpora)
    ranked = pairs.withColumns({"scope": F.lit(0), "rank": F.col("corpus_index").cast("double")})
    found = DuplicateSearch(rule, checkpoint, between=True).run(ranked, sum(corpus.pairs for corpus in corpora))
    return _exclusions(found, numbering, "other_corpus", numbering.corpus("kept_id"), numbering.pair_id("kept_id"))


def matching_tests(pairs: DataFrame, corpora: Sequence[Corpus], testsets: DataFrame) -> DataFrame:
    """The pairs with a side that matches a side of a test line. No match is missed.

    Each side is compared with both, so that a test set with its languages swapped is kept out as well.
    """
    lines = testsets.select("testset", "line", F.explode(F.array_prepend("references", F.col("src"))).alias("text"))
    table = lines.toArrow().sort_by([(name, "ascending") for name in lines.columns])
    # The profiles can give a text different keys, and corpora may have used either.
    profiles = sorted({source.settings["profile"] for corpus in corpora for source in corpus.sources})
    sentences = pa.concat_arrays([PROFILES[name].apply(table["text"].combine_chunks()) for name in profiles])
    shipped = pairs.sparkSession.sparkContext.broadcast((SentenceIndex(sentences, TEST_THRESHOLD), table.drop("text")))

    def look_up(batch: pa.RecordBatch) -> Columns:
        index, places = shipped.value
        found = index.best_matches(batch["src"]).or_better(index.best_matches(batch["tgt"]))
        rows = found.similarity > 0
        matched = places.take(found.sentence[rows] % len(places))
        columns = {name: matched[name].combine_chunks() for name in matched.column_names}
        return columns | {
            "id": batch["id"].filter(rows),
            "kind": found.kinds().filter(rows),
            "similarity": found.similarity[rows],
        }

    found = map_batches(
        pairs.select("id", "src", "tgt"),
        look_up,
        "id BIGINT, testset STRING, line BIGINT, kind STRING, similarity DOUBLE",
    )
    return _exclusions(found, Numbering(corpora), "test", F.col("testset"), F.col("line"))


def _exclusions(found: DataFrame, numbering: Numbering, reason: str, corpus: Column, number: Column) -> DataFrame:
    return found.select(
        "id",
        numbering.lang_pair("id").alias("lang_pair"),
        numbering.corpus("id").alias("corpus"),
        numbering.pair_id("id").alias("pair_id"),
        F.lit(reason).alias("reason"),
        corpus.alias("matched_corpus"),
        number.alias("matched_id"),
        "kind",
        "similarity",
    )
