"""Lengths, languages, scripts and scores."""

from collections import Counter
from typing import Any

from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import CHECKS, PAIRS
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.pages.report.tallies import score_histograms, tally

LENGTH_BIN = 10
LENGTH_BINS = 50
NAMED = 6

_SIDES = ("src", "tgt")
_OUTCOMES = {
    "right": plots.BLUE,
    "wrong": plots.ORANGE,
    "mixed": plots.PURPLE,
    "short": plots.GREY,
    "unchecked": plots.SAND,
}


def _lengths(subject: Subject) -> dict[CorpusKey, str]:
    bins = {side: F.least(F.floor(F.length(side) / LENGTH_BIN), F.lit(LENGTH_BINS - 1)) for side in _SIDES}
    tallies, drawn = tally(subject.read(PAIRS), **bins), {}
    for corpus in subject.detailed:
        used = 1 + max(int(number) for side in _SIDES for number in tallies[corpus.key, side])
        series = {code: [tallies[corpus.key, side][str(n)] for n in range(used)] for code, side in _coded(corpus)}
        last = f" (the last bin has all from {(used - 1) * LENGTH_BIN})" if used == LENGTH_BINS else ""
        drawn[corpus.key] = plots.histogram([n * LENGTH_BIN for n in range(used + 1)], series, f"characters{last}")
    return drawn


def _languages(subject: Subject) -> dict[CorpusKey, dict[str, Any]]:
    if not subject.having(CHECKS):
        return {}
    columns = {f"{side}_{name}": F.col(f"{side}_{name}") for side in _SIDES for name in ("language", "script")}
    columns |= {f"{side}_lang": F.when(F.col(f"{side}_language") == "wrong", F.col(f"{side}_lang")) for side in _SIDES}
    tallies = tally(subject.read(CHECKS), **columns)
    return {
        corpus.key: {
            "plot": plots.shares({code: tallies[corpus.key, f"{s}_language"] for code, s in _coded(corpus)}, _OUTCOMES),
            "sides": [
                (code, *(_commonest(tallies[corpus.key, f"{side}_{name}"]) for name in ("script", "lang")))
                for code, side in _coded(corpus)
            ],
        }
        for corpus in subject.having(CHECKS)
    }


def _commonest(counts: Counter[str]) -> list[tuple[str, int]]:
    named = counts.most_common(NAMED)
    others = counts.total() - sum(count for _, count in named)
    return [*named, ("others", others)] if others else named


def _coded(corpus: Corpus) -> list[tuple[str, str]]:
    return list(zip(corpus.lang_pair.split("-"), _SIDES, strict=True))


def gather(subject: Subject) -> dict[str, Any]:
    scores = score_histograms(subject, subject.read(PAIRS), "publisher_score", "publisher's score")
    return {"lengths": _lengths(subject), "languages": _languages(subject), "scores": scores}


SECTION = Section("Lengths, languages and scores", 40, gather)
