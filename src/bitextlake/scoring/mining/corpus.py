"""Makes a corpus, with its scores, of the pairs that were selected, and stores the sentences that they came from."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.corpora import Corpus
from bitextlake.curation.ingest.rows import side_columns
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.ranking import with_running_total
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.mining.candidates import UNIT
from bitextlake.methods.mining.selection import BEST_FIRST
from bitextlake.methods.models.options import ModelOptions
from bitextlake.scoring.mining.options import MiningOptions
from bitextlake.scoring.rows import as_rows_of, score_slice, scored
from bitextlake.scoring.scorers.labse import EncoderScorer
from bitextlake.scoring.scorers.lexacc import LexaccScorer

_SIDES = ("src", "tgt")
_PLACES = [f"{side}_{fact}" for side in _SIDES for fact in ("doc", "line")]


def commit_corpus(
    lake: Lake,
    made: SliceRecord,
    chosen: DataFrame,
    sentences: DataFrame,
    lexacc: LexaccScorer,
    encoder: EncoderScorer | None,
    options: MiningOptions,
    checkpoint: Checkpoint,
) -> None:
    rows = with_running_total(chosen, BEST_FIRST, F.lit(1), checkpoint).withColumnRenamed("reached", "pair_id")
    for side in _SIDES:
        facts = sentences.select("place", "text", "doc", "line").toDF(
            f"{side}_place", side, f"{side}_doc", f"{side}_line"
        )
        rows = rows.join(facts, f"{side}_place", "inner")
    rows, made.details["sources"][0]["lines"] = checkpoint(rows)
    corpus = Corpus.of(made)

    margins = score_slice(corpus, made, "margin", "mined", flags="--scorer publisher --save-as margin", by="mine")
    scores = [(margins, rows.select("pair_id", F.col("margin").alias("score")))]
    for scorer in filter(None, (lexacc, encoder)):
        flags = f"--scorer {scorer.name} {options.as_flags(ModelOptions) if scorer is encoder else ''}".strip()
        details = {"flags": flags, "by": scorer.description, "threshold": scorer.threshold}
        if scorer is lexacc:
            found = scored(
                rows.select(F.col("pair_id").alias("id"), F.lit(corpus.lang_pair).alias("lang_pair"), *_SIDES), scorer
            )
        else:
            found = rows.select(
                "pair_id", (F.col("score") / UNIT).alias("score"), F.array(F.col("cut").cast("float")).alias("features")
            )
        scores.append((score_slice(corpus, made, scorer.name, scorer.identity, (), **details), found))
    rejects = SliceRecord(table="rejects", key=made.key, fingerprint=fingerprint("rejects", made.fingerprint))
    score_files = [file for of, found in scores for file in lake.stage("scores", as_rows_of(of, found))]
    whole = SliceRecord.derived("collections", made.key, [made])
    whole.details["sentences"] = max(made.details["mining"]["sentences"])
    language = F.get(F.lit(corpus.lang_pair.split("-")), "side")
    everything = sentences.withColumns({name: F.lit(value) for name, value in whole.columns.items()})
    lake.commit(
        [
            Change("pairs", [made], lake.stage("pairs", _pairs(rows, corpus))),
            Change("collections", [whole], lake.stage("collections", everything.withColumn("language", language))),
            Change("rejects", [rejects], []),
            Change("scores", [of for of, _ in scores], score_files),
        ]
    )


def _pairs(rows: DataFrame, corpus: Corpus) -> DataFrame:
    """A pair's `line` is its rank, and its `publisher_score` its margin."""

    def describe(batch: pa.RecordBatch) -> Columns:
        kept = {name: batch[name] for name in ("pair_id", "publisher_score", "meta")}
        return kept | side_columns("src", batch["src"], batch["src"]) | side_columns("tgt", batch["tgt"], batch["tgt"])

    meta = F.create_map(*(part for name in _PLACES for part in (F.lit(name), F.col(name).cast("string"))))
    rows = rows.select("pair_id", *_SIDES, F.col("margin").alias("publisher_score"), meta.alias("meta"))
    ddl = "pair_id BIGINT, publisher_score DOUBLE, meta MAP<STRING, STRING>"
    ddl += "".join(f", {s} STRING, raw_{s} STRING, {s}_hash BINARY, {s}_tokens INT" for s in _SIDES)
    shared = {"lang_pair": corpus.lang_pair, "corpus": corpus.name, "file": corpus.sources[0].name}
    return map_batches(rows, describe, ddl).withColumns(
        {name: F.lit(value) for name, value in shared.items()} | {"line": F.col("pair_id")}
    )
