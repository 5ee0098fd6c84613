"""What a scorer's thresholds would keep: the precision by the labels, and the volume by the lake."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.audit.estimates import estimate
from bitextlake.base.keys import Key
from bitextlake.engine.rows import small_frame
from bitextlake.text.buffers import Array

STEPS = 20
LEAST_LABELS = 20


def precisions(scores: Array, good: Array, strata: Array, weights: Array) -> list[dict[str, Any]]:
    """At each twentieth of the corpus, for as long as enough labels are left. A missing score is NaN."""
    known = ~np.isnan(scores)
    if known.sum() < LEAST_LABELS:
        return []
    points = np.percentile(scores[known], np.arange(STEPS) * 100 / STEPS, weights=weights[known], method="inverted_cdf")
    # Three digits of the scores' range are enough to type.
    scale = 10.0 ** (2 - np.floor(np.log10(np.ptp(scores[known]) or 1)))
    rows = []
    for threshold in np.unique(np.floor(points * scale + 1e-9) / scale).tolist():
        if (above := scores >= threshold).sum() >= LEAST_LABELS:
            found = estimate(good[above], strata[above], weights[above])
            rows.append({"threshold": threshold, "labelled": int(above.sum()), "precision": found.share})
            rows[-1] |= {"ci_low": found.low, "ci_high": found.high}
    return rows


def add_volumes(scored: DataFrame, rows: Mapping[Key, Sequence[dict[str, Any]]]) -> None:
    """Sets `pairs` in each corpus's rows, from pairs with a `score`."""
    limits = [
        {"lang_pair": key[0], "corpus": key[1], "limits": [row["threshold"] for row in rows[key]]} for key in rows
    ]
    joined = scored.join(
        F.broadcast(small_frame(limits, "lang_pair STRING, corpus STRING, limits ARRAY<DOUBLE>")),
        ["lang_pair", "corpus"],
    )
    passed = F.size(F.filter("limits", lambda limit: limit <= F.col("score")))
    counts = joined.groupBy("lang_pair", "corpus", passed).count().collect()
    for key, found in rows.items():
        for at, row in enumerate(found):
            row["pairs"] = sum(count for *corpus, passed, count in counts if tuple(corpus) == key and passed > at)


def lowest_meeting(rows: Sequence[dict[str, Any]], precision: float, column: str) -> dict[str, Any] | None:
    return next((row for row in rows if row[column] >= precision), None)
