"""From pieces of documents to the distinct sentences of each group of documents that is searched together."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from sentencex import segment

from bitextlake.engine.batches import Columns, map_partitions
from bitextlake.text.normalise import PROFILES

PIECE_DDL = "side INT, piece BIGINT, doc STRING, line BIGINT, text STRING"
ALIGNMENT_DDL = "`group` BIGINT, src STRING, tgt STRING"
MAX_CHARACTERS = 2000
"""Longer sentences are not mined."""

_PIECE_SHIFT = 26
_LINE_END = re.compile(r"\r\n|[\r\n]")


def split_sentences(pieces: DataFrame, languages: Sequence[str], one_per_line: bool) -> DataFrame:
    """Rows of `side`, `place`, `doc`, `line` and `text`. Places are unique, and in the order of the input."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for batch in batches:
            rows = []
            for side, piece, doc, first, text in zip(*batch.to_pydict().values(), strict=True):
                lines = PROFILES["safe"].apply(pa.array(_LINE_END.split(text), pa.string())).to_pylist()
                place = piece << _PIECE_SHIFT
                for number, line in enumerate(lines, first):
                    for sentence in [line] if one_per_line else segment(languages[side], line):
                        rows.append((side, place := place + 1, doc, number, sentence.strip(" ")))
            if rows:
                split = pa.record_batch(list(zip(*rows, strict=True)), ["side", "place", "doc", "line", "text"])
                yield split.filter(pc.match_substring_regex(split["text"], r"\pL"))

    return map_partitions(pieces, run, "side INT, place BIGINT, doc STRING, line BIGINT, text STRING")


def members(sentences: DataFrame, alignment: DataFrame | None) -> DataFrame:
    """Rows of `group`, `side`, `place`, `text`, and the text's `key`. Without an alignment, all are in group 0."""
    sentences = sentences.where(F.length("text") <= MAX_CHARACTERS)
    if alignment is None:
        sentences = sentences.withColumn("group", F.lit(0).cast("bigint"))
    else:
        sentences = sentences.join(aligned_documents(alignment), ["side", "doc"], "inner")
    firsts = sentences.groupBy("group", "side", "text").agg(F.min("place").alias("place"))
    return firsts.select("group", "side", "place", "text", F.xxhash64("text").alias("key"))


def aligned_documents(alignment: DataFrame) -> DataFrame:
    """Rows of `group`, `side` and `doc`."""
    once = alignment.groupBy("src", "tgt").agg(F.min("group").alias("group"))
    return once.select("group", F.posexplode(F.array("src", "tgt")).alias("side", "doc"))
