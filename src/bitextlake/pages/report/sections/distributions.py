"""Lengths, languages, scripts and scores."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.verdicts import VERDICT_BYTES, dropped_pairs
from bitextlake.engine.rows import join_side
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject

LENGTH_BIN = 10
LENGTH_BINS = 50
SCORE_BINS = 30
NAMED = 6

_SIDES = ("src", "tgt")
_OUTCOMES = {
    "right": plots.BLUE,
    "wrong": plots.ORANGE,
    "mixed": plots.PURPLE,
    "short": plots.GREY,
    "unchecked": plots.SAND,
}

Tallies = dict[tuple[Key, str], Counter[Any]]


def _tally(rows: DataFrame, **values: Any) -> Tallies:
    """How often each value of each named column occurs in each corpus, in one pass."""
    entries = F.create_map(*(part for name, value in values.items() for part in (F.lit(name), value.cast("string"))))
    counted = rows.select("lang_pair", "corpus", F.explode(entries)).where(F.col("value").isNotNull())
    found: Tallies = defaultdict(Counter)
    for lang_pair, corpus, name, value, count in sorted(counted.groupBy(*counted.columns).count().collect()):
        found[(lang_pair, corpus), name][value] = count
    return found


def _lengths(subject: Subject) -> dict[Key, str]:
    bins = {side: F.least(F.floor(F.length(side) / LENGTH_BIN), F.lit(LENGTH_BINS - 1)) for side in _SIDES}
    tallies, found = _tally(subject.read("pairs"), **bins), {}
    for corpus in subject.detailed:
        used = 1 + max(int(number) for side in _SIDES for number in tallies[corpus.key, side])
        series = {code: [tallies[corpus.key, side][str(n)] for n in range(used)] for code, side in _coded(corpus)}
        label = "characters" + (
            f" (the last bin has all from {(used - 1) * LENGTH_BIN})" if used == LENGTH_BINS else ""
        )
        found[corpus.key] = plots.histogram([n * LENGTH_BIN for n in range(used + 1)], series, label)
    return found


def _languages(subject: Subject) -> dict[Key, dict[str, Any]]:
    if not subject.having("checks"):
        return {}
    columns = {f"{side}_{name}": F.col(f"{side}_{name}") for side in _SIDES for name in ("language", "script")}
    columns |= {f"{side}_lang": F.when(F.col(f"{side}_language") == "wrong", F.col(f"{side}_lang")) for side in _SIDES}
    tallies = _tally(subject.read("checks"), **columns)
    return {
        corpus.key: {
            "plot": plots.shares({code: tallies[corpus.key, f"{s}_language"] for code, s in _coded(corpus)}, _OUTCOMES),
            "sides": [
                (code, *(tallies[corpus.key, f"{side}_{name}"].most_common(NAMED) for name in ("script", "lang")))
                for code, side in _coded(corpus)
            ],
        }
        for corpus in subject.having("checks")
    }


def _scores(subject: Subject) -> dict[Key, str]:
    score = F.col("publisher_score")
    scored = subject.read("pairs").where(F.abs(score) < 1e300).select(*PAIR_KEY, score)
    ranges = scored.groupBy("lang_pair", "corpus").agg(F.min(score), F.max(score)).collect()
    spans = {(lang_pair, corpus): (low, (high - low) or 1.0) for lang_pair, corpus, low, high in ranges}
    if not spans:
        return {}
    span = F.create_map(*(F.lit(part) for key, pair in spans.items() for part in ("/".join(key), list(pair))))
    low, width = (span[F.concat_ws("/", "lang_pair", "corpus")][index] for index in (0, 1))
    number = F.least(F.floor((score - low) / width * SCORE_BINS), F.lit(SCORE_BINS - 1))
    dropped = subject.read("verdicts").where(~F.col("kept"))
    rows = scored.join(
        join_side(dropped, dropped_pairs(subject.lake.state, subject.detailed), VERDICT_BYTES), PAIR_KEY, "left"
    )
    tallies = _tally(rows, kept=F.when(F.col("kept").isNull(), number), dropped=F.when(~F.col("kept"), number))
    return {
        key: plots.histogram(
            np.linspace(start, start + size, SCORE_BINS + 1).tolist(),
            {name: [tallies[key, name][str(n)] for n in range(SCORE_BINS)] for name in ("kept", "dropped")},
            "publisher's score",
            stacked=True,
        )
        for key, (start, size) in spans.items()
    }


def _coded(corpus: Corpus) -> list[tuple[str, str]]:
    return list(zip(corpus.lang_pair.split("-"), _SIDES, strict=True))


def gather(subject: Subject) -> dict[str, Any]:
    return {"lengths": _lengths(subject), "languages": _languages(subject), "scores": _scores(subject)}


SECTION = Section("Lengths, languages and scores", 40, gather)
