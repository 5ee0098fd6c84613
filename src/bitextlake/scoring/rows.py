"""Rows of `scores`, and the slices that hold them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import PAIR_KEY
from bitextlake.engine.batches import Columns, Kernel, map_partitions, split_by
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer
from bitextlake.text.buffers import Array

SCORED_DDL = "pair_id BIGINT, score DOUBLE, features ARRAY<FLOAT>"
SCORED_COLUMNS = ["pair_id", "score", "features"]
TEXT_COLUMNS = [*PAIR_KEY, "src", "tgt"]
DECIMALS = 6


def scored(pairs: DataFrame, scorers: Sequence[ShippedScorer], bases: Sequence[int] = (0,)) -> DataFrame:
    """From the scorers' `rows` to those of `SCORED_DDL`, with `id` as `pair_id`.

    Each scorer is that of the corpus whose ids start at its base.
    """

    def corpus_of(batch: pa.RecordBatch) -> Array:
        return np.asarray(np.searchsorted(bases, batch["id"].to_numpy(), "right") - 1)

    def score_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for scorer, rows in _by_scorer(batches, scorers, corpus_of):
            yield _columns(rows["id"], scorer.score_rows(rows))

    return map_partitions(pairs, score_batches, SCORED_DDL)


def scoring_kernel(scorers: Sequence[ShippedScorer], keys: Sequence[CorpusKey], name: str) -> Kernel:
    """From the `TEXT_COLUMNS` of `pairs` to rows of `scores`. Each scorer is that of the corpus with its key."""
    names = pa.array(["/".join(key) for key in keys])

    def corpus_of(batch: pa.RecordBatch) -> Array:
        own = pc.binary_join_element_wise(batch["lang_pair"], batch["corpus"], "/")
        return np.asarray(pc.index_in(own, value_set=names))

    def score_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for scorer, rows in _by_scorer(batches, scorers, corpus_of):
            key = {"lang_pair": rows["lang_pair"], "corpus": rows["corpus"], "scorer": pa.repeat(name, len(rows))}
            yield key | _columns(rows["pair_id"], scorer.score_rows(rows))

    return score_batches


def _by_scorer(
    batches: Iterator[pa.RecordBatch], scorers: Sequence[ShippedScorer], corpus_of: Callable[[pa.RecordBatch], Array]
) -> Iterator[tuple[ShippedScorer, pa.RecordBatch]]:
    """Cuts batches into parts that have one scorer. Corpora that share theirs stay together."""
    numbers = {scorer: number for number, scorer in enumerate(dict.fromkeys(scorers))}
    distinct, of_corpus = list(numbers), np.array([numbers[scorer] for scorer in scorers])
    if len(distinct) == 1:
        return ((distinct[0], batch) for batch in batches)
    numbered = (batch.append_column("scorer", pa.array(of_corpus[corpus_of(batch)])) for batch in batches)
    return ((distinct[number], rows) for number, rows in split_by(numbered, "scorer"))


def _columns(ids: pa.Array, scores: Scores) -> dict[str, pa.Array]:
    features = pa.nulls(len(ids), pa.list_(pa.float32()))
    if scores.features is not None:
        flat = np.asarray(scores.features, np.float32).ravel()
        features = pa.ListArray.from_arrays(np.arange(len(ids) + 1) * (len(flat) // len(ids)), flat)
    return {"pair_id": ids, "score": np.round(np.asarray(scores.values, np.float64), DECIMALS), "features": features}


def basis_of(identity: object, pairs: str | None, *others: str | None) -> str:
    """For `ScoreFacts.basis`, from the fingerprints of the pairs and of what else the scorer rests on."""
    return fingerprint("scores", pairs, identity, *others)
