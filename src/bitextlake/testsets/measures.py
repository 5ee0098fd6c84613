"""Length, word frequency and grammatical complexity."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.keys import PoolKey
from bitextlake.base.progress import working
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import MONOLINGUAL
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import core_count, task_progress
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake import Facts, Inputs, LakeView, Output, Step, Target
from bitextlake.testsets.parsing import Parser
from bitextlake.testsets.tables import SENTENCE_MEASURES, Histograms
from bitextlake.text.buffers import mask
from bitextlake.text.tokens import tokenise

VERSION = 1
MEASURES = ("length", "frequency", "depth", "svo")

_PARSED = "sentence_id BIGINT, depth INT, svo INT"
_SENTENCES_PER_TASK = 2000
_WORD_BYTES = 100


class MeasurePool(Step[PoolKey, Facts]):
    """Only sentences within the length limit are parsed, and a killed run resumes."""

    def __init__(self, pool: PoolKey, longest: int, parser: Parser | None) -> None:
        self._pool, self._longest, self._parser = pool, longest, parser

    def plan(self, lake: LakeView) -> list[Target[PoolKey, Facts]]:
        settings = [VERSION, self._parser and (self._parser.version, self._longest)]
        size = Corpus.of(lake.one(MONOLINGUAL, self._pool)).lines
        return [Target(SENTENCE_MEASURES, self._pool, [MONOLINGUAL.at(self._pool)], settings, size)]

    def compute(self, due: list[Target[PoolKey, Facts]], inputs: Inputs) -> Iterator[Output]:
        [target], sentences, parsed = due, inputs.read(MONOLINGUAL, [self._pool]), None
        work = inputs.planned_fingerprint(target)
        with working("measuring", task_progress), inputs.rounds(target.name, work) as rounds:
            if parser := self._parser:
                parts = -(-target.rows // _SENTENCES_PER_TASK)
                tasks, part = core_count(), F.pmod(F.xxhash64("sentence_id"), F.lit(parts))
                short = sentences.where(F.length("text") <= self._longest).select("sentence_id", "text")

                def rows_of(start: int, end: int) -> DataFrame:
                    return parse(short.where(part.between(start, end - 1)).repartition(tasks), parser)

                with users_sql("Parsing failed"):
                    parsed = rounds.run(parts, "parts", tasks, rows_of, _PARSED)
            rows = measured(sentences, sentences, self._pool.language, parsed, inputs.checkpoint)
            yield Output().add_rows(inputs.store(SENTENCE_MEASURES, rows)).add(target, Facts())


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
    counts: Histograms = {}
    for name, value, count in sorted(rows.select(F.explode(values)).dropna().groupBy("key", "value").count().collect()):
        counts.setdefault(name, {})[str(value)] = count
    return counts
