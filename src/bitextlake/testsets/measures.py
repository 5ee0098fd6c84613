"""Length, word frequency and grammatical complexity."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import core_count
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.resume import resumable
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.testsets.parsing import Parser
from bitextlake.text.buffers import mask
from bitextlake.text.tokens import tokenise

VERSION = 1
MEASURES = ("length", "frequency", "depth", "svo")

Histograms = dict[str, dict[str, int]]
"""For each measure, how often it has each whole value."""

_PARSED = "sentence_id BIGINT, depth INT, svo INT"
_SENTENCES_PER_TASK = 2000
_WORD_BYTES = 100


def measure_pool(lake: Lake, pool: SliceRecord, longest: int, parser: Parser | None) -> SliceRecord:
    """Fills `sentence_measures`. Only sentences within the length limit are parsed, and a killed run resumes."""
    made = lake.state.plan("sentence_measures", pool.key, [pool.name], VERSION, parser and (parser.version, longest))
    if lake.state.holds(made):
        return made
    sentences = lake.read("monolingual", [pool.key])
    with scratch_space(lake) as scratch, resumable(lake, made.name, made.fingerprint) as rounds:
        parsed = None
        if parser:
            parts = -(-Corpus.of(pool).lines // _SENTENCES_PER_TASK)
            tasks, part = core_count(), F.pmod(F.xxhash64("sentence_id"), F.lit(parts))
            short = sentences.where(F.length("text") <= longest).select("sentence_id", "text")

            def rows_of(start: int, end: int) -> DataFrame:
                return parse(short.where(part.between(start, end - 1)).repartition(tasks), parser)

            with users_sql("Parsing failed"):
                parsed = rounds.run(parts, "parts", tasks, rows_of, _PARSED)
        rows = measured(sentences, sentences, pool.key[0], parsed, scratch.checkpoint)
        lake.commit([Change("sentence_measures", [made], lake.stage("sentence_measures", rows))])
    return made


def parse(sentences: DataFrame, parser: Parser) -> DataFrame:
    def kernel(batch: pa.RecordBatch) -> Columns:
        depths, clauses = parser.measure(batch["text"].to_pylist())
        return {"sentence_id": batch["sentence_id"], "depth": depths, "svo": clauses}

    return map_batches(sentences.select("sentence_id", "text"), kernel, _PARSED)


def measured(
    sentences: DataFrame, pool: DataFrame, language: str, parsed: DataFrame | None, checkpoint: Checkpoint
) -> DataFrame:
    """Adds the measures. Frequency is the log of the product of the words' shares in the pool, where unseen is once."""
    own, _ = checkpoint(_words(sentences, language))
    words = (own if pool is sentences else _words(pool, language)).select(F.explode("words").alias("word"))
    counts, distinct = checkpoint(words.groupBy("word").count())
    total = max(counts.agg(F.sum("count")).collect()[0][0] or 0, 1)
    # Whole millionths add up to the same in any order.
    share = F.round(F.log(F.coalesce("count", F.lit(1)) / total) * 1e6).cast("bigint")
    frequencies = (
        own.select("sentence_id", F.explode("words").alias("word"))
        .join(join_side(counts, distinct, _WORD_BYTES), "word", "left")
        .groupBy("sentence_id")
        .agg((F.sum(share) / 1e6).alias("frequency"))
    )
    rows = (
        sentences.withColumn("length", F.length("text"))
        .join(frequencies, "sentence_id", "left")
        .fillna(0.0, "frequency")
    )
    if parsed is None:
        return rows.withColumns(dict.fromkeys(("depth", "svo"), F.lit(None).cast("int")))
    return rows.join(parsed, "sentence_id", "left")


def _words(sentences: DataFrame, language: str) -> DataFrame:
    def kernel(batch: pa.RecordBatch) -> Columns:
        tokens = tokenise(batch["text"], language)
        is_word = mask(pc.match_substring_regex(tokens.words, r"[\pL\pN]"))[tokens.ids]
        offsets = np.concatenate([[0], np.cumsum(is_word)])[tokens.offsets].astype(np.int32)
        words = tokens.words.take(tokens.ids[is_word]).cast(pa.string())
        return {"sentence_id": batch["sentence_id"], "words": pa.ListArray.from_arrays(offsets, words)}

    return map_batches(sentences.select("sentence_id", "text"), kernel, "sentence_id BIGINT, words ARRAY<STRING>")


def histograms(rows: DataFrame) -> Histograms:
    values = F.create_map(*(part for name in MEASURES for part in (F.lit(name), F.floor(name))))
    found: Histograms = {}
    for name, value, count in sorted(rows.select(F.explode(values)).dropna().groupBy("key", "value").count().collect()):
        found.setdefault(name, {})[str(value)] = count
    return found
