"""Rows of `scores`, and the slices that hold them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.base.fingerprints import fingerprint
from bitextlake.engine.batches import Columns, map_partitions, split_by
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer

SCORED_DDL = "pair_id BIGINT, score DOUBLE, features ARRAY<FLOAT>"
DECIMALS = 6


def scored(pairs: DataFrame, *scorers: ShippedScorer) -> DataFrame:
    """From the scorers' `rows` to those of `SCORED_DDL`, with `id` as `pair_id`. Each has its language pair."""
    by_lang_pair = {scorer.lang_pair: scorer for scorer in scorers}

    def score_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for lang_pair, rows in split_by(batches, "lang_pair"):
            yield _columns(rows["id"], by_lang_pair[lang_pair].score_rows(rows))

    return map_partitions(pairs, score_batches, SCORED_DDL)


def _columns(ids: pa.Array, scores: Scores) -> Columns:
    features = pa.nulls(len(ids), pa.list_(pa.float32()))
    if scores.features is not None:
        flat = np.asarray(scores.features, np.float32).ravel()
        features = pa.ListArray.from_arrays(np.arange(len(ids) + 1) * (len(flat) // len(ids)), flat)
    return {"pair_id": ids, "score": np.round(np.asarray(scores.values), DECIMALS), "features": features}


def basis_of(identity: object, pairs: str | None, *others: str | None) -> str:
    """For `ScoreFacts.basis`, from the fingerprints of the pairs and of what else the scorer rests on."""
    return fingerprint("scores", pairs, identity, *others)
