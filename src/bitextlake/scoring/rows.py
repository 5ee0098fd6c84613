"""Rows of `scores`, and the slices that hold them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.lake.state import SliceRecord
from bitextlake.scoring.scorer import ShippedScorer

SCORED_DDL = "pair_id BIGINT, score DOUBLE, features ARRAY<FLOAT>"
DECIMALS = 6


def scored(pairs: DataFrame, scorer: ShippedScorer) -> DataFrame:
    """From the scorer's `rows` to those of `SCORED_DDL`."""

    def run(batch: pa.RecordBatch) -> Columns:
        values, features = scorer.score_rows(batch)
        rows = pa.nulls(len(batch), pa.list_(pa.float32()))
        if features is not None:
            flat = np.asarray(features, np.float32).ravel()
            rows = pa.ListArray.from_arrays(np.arange(len(batch) + 1) * (len(flat) // len(batch)), flat)
        return {"pair_id": batch["pair_id"], "score": np.round(np.asarray(values), DECIMALS), "features": rows}

    return map_batches(pairs, run, SCORED_DDL)


def as_rows_of(made: SliceRecord, scores: DataFrame) -> DataFrame:
    """From rows of `pair_id`, `score` and perhaps `features`."""
    keys = {name: F.lit(value) for name, value in zip(("lang_pair", "corpus", "scorer"), made.key, strict=True)}
    return scores.withColumns(keys | ({} if "features" in scores.columns else {"features": F.lit(None)}))


def score_slice(
    corpus: Corpus, pairs: SliceRecord, name: str, identity: object, others: Sequence[SliceRecord] = (), **details: Any
) -> SliceRecord:
    """The slice for all of a corpus's scores. Scores with the same `basis` can be added to each other."""
    basis = fingerprint("scores", pairs.fingerprint, identity, *(made.fingerprint for made in others))
    details = {"basis": basis, "pairs": corpus.pairs, "selections": [], "threshold": None} | details
    inputs: dict[str, str | None] = {made.name: made.fingerprint for made in (pairs, *others)}
    return SliceRecord(table="scores", key=(*corpus.key, name), fingerprint=basis, inputs=inputs, details=details)
