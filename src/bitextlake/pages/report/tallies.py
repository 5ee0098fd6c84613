"""Distributions, which the engine counts."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.tables import VERDICTS
from bitextlake.corpus.verdicts import VERDICT_BYTES, dropped_pairs
from bitextlake.engine.rows import join_side
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Subject

SCORE_BINS = 30

Tallies = dict[tuple[Key, str], Counter[Any]]


def tally(rows: DataFrame, **values: Column) -> Tallies:
    """How often each value of each named column occurs in each corpus, in one pass."""
    entries = F.create_map(*(part for name, value in values.items() for part in (F.lit(name), value.cast("string"))))
    counted = rows.select("lang_pair", "corpus", F.explode(entries)).where(F.col("value").isNotNull())
    tallies: Tallies = defaultdict(Counter)
    for lang_pair, corpus, name, value, count in sorted(counted.groupBy(*counted.columns).count().collect()):
        tallies[(lang_pair, corpus), name][value] = count
    return tallies


def score_histograms(subject: Subject, rows: DataFrame, column: str, label: str) -> dict[Key, str]:
    """Kept and dropped pairs by the scores in a column, for each corpus that has some."""
    score = F.col(column)
    scored = rows.where(F.abs(score) < 1e300).select(*PAIR_KEY, score)
    ranges = scored.groupBy("lang_pair", "corpus").agg(F.min(score), F.max(score)).collect()
    spans = {(lang_pair, corpus): (low, (high - low) or 1.0) for lang_pair, corpus, low, high in ranges}
    if not spans:
        return {}
    span = F.create_map(*(F.lit(part) for key, pair in spans.items() for part in ("/".join(key), list(pair))))
    low, width = (span[F.concat_ws("/", "lang_pair", "corpus")][index] for index in (0, 1))
    number = F.least(F.floor((score - low) / width * SCORE_BINS), F.lit(SCORE_BINS - 1))
    dropped = subject.read(VERDICTS).where(~F.col("kept"))
    rows = scored.join(
        join_side(dropped, dropped_pairs(subject.lake, subject.detailed), VERDICT_BYTES), PAIR_KEY, "left"
    )
    tallies = tally(rows, kept=F.when(F.col("kept").isNull(), number), dropped=F.when(~F.col("kept"), number))
    return {
        key: plots.histogram(
            np.linspace(start, start + size, SCORE_BINS + 1).tolist(),
            {name: [tallies[key, name][str(n)] for n in range(SCORE_BINS)] for name in ("kept", "dropped")},
            label,
            stacked=True,
        )
        for key, (start, size) in spans.items()
    }
