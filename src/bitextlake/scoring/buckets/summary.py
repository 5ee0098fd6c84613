"""Buckets as people read them."""

from collections.abc import Sequence
from typing import NamedTuple

from bitextlake.base.display import table
from bitextlake.base.keys import ScoresKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.score_rules import score_reasons
from bitextlake.corpus.verdicts import kept_count
from bitextlake.lake import LakeView
from bitextlake.scoring.tables import BUCKETS, OOV, BucketFacts

OOV_COLUMNS = [(side, unit) for side in ("source", "reference") for unit in ("token", "type")]

_OOV_HEADERS = [f"{side} {unit}s" for side, unit in OOV_COLUMNS]
_OOV_NOTE = "The rates are unknown words, in percent of the test set's running (tokens) and distinct ones (types)."


class Line(NamedTuple):
    """`oov` has a percentage for each of `OOV_COLUMNS`, or nothing."""

    label: str
    low: float | None
    pairs: int | None
    oov: list[float]


def lines_of(lake: LakeView, key: ScoresKey, kind: str) -> list[Line]:
    """The buckets of one kind from the top down, after the baseline if there is one."""
    oov = lake.current(OOV, key)
    rates = {(row.kind, row.low, row.side): row for row in oov.facts.rows} if oov else {}

    def percents(kind: str, low: float | None) -> list[float]:
        return [getattr(rates[kind, low, side], f"{unit}_percent") for side, unit in OOV_COLUMNS] if oov else []

    lines = [Line("baseline", None, None, percents("baseline", None))] if oov else []
    rows = lake.one(BUCKETS, key).facts.of_kind(kind)
    return lines + [Line(row.label(row is rows[0]), row.low, row.pairs, percents(kind, row.low)) for row in rows]


def threshold_notes(lake: LakeView, corpora: Sequence[Corpus], scorer: str) -> list[str]:
    is_ruled = bool(score_reasons(lake, corpora, scorer))
    return [f"The buckets also hold the pairs that are dropped only for their {scorer} score."] if is_ruled else []


def bucket_tables(lake: LakeView, corpus: Corpus, scorer: str) -> str:
    """All the buckets of one corpus."""
    key = ScoresKey(*corpus.key, scorer)
    kinds = {kind: lines_of(lake, key, kind) for kind in ("interval", "cumulative")}
    everything, title = kinds["cumulative"][-1], f"{corpus} by {scorer}"
    notes = threshold_notes(lake, [corpus], scorer)
    if unscored := (lake.one(BUCKETS, key).facts.pairs or kept_count(lake, corpus)) - (everything.pairs or 0):
        title += f", without {unscored:,} {'' if notes else 'kept '}pairs that have no such score"
    rates, notes = (_OOV_HEADERS, [_OOV_NOTE, *notes]) if everything.oov else ([], notes)
    tables = [
        table([kind, "pairs", *rates], [[line.label, line.pairs, *line.oov] for line in lines])
        for kind, lines in kinds.items()
    ]
    return "\n\n".join([title, *tables, *notes])


def side_by_side(lake: LakeView, corpora: Sequence[Corpus], scorer: str, quantiles: int | None) -> str:
    """A row for each corpus. Its quantiles are all of one size, so their edges are shown in place of counts."""
    counted = [buckets for corpus in corpora if (buckets := lake.current(BUCKETS, (*corpus.key, scorer)))]
    cells = {buckets.key: _cells(buckets.facts, quantiles) for buckets in counted}
    totals = {key: lines_of(lake, key, "cumulative")[-1] for key in cells}
    columns = sorted({column for own in cells.values() for column in own}, reverse=not quantiles)
    headers = [f"top {100 * column:.3g}%" if quantiles else f"from {column:g}" for column in columns]
    rates = _OOV_HEADERS if any(total.oov for total in totals.values()) else []
    rows = []
    for corpus in corpora:
        key = ScoresKey(*corpus.key, scorer)
        total, own = totals.get(key, Line("", None, 0, [])), map(cells.get(key, {}).get, columns)
        oov: Sequence[float | None] = total.oov or [None for _ in rates]
        rows.append([*corpus.key, kept_count(lake, corpus), total.pairs, *own, *oov])
    title = f"The least {scorer} score of the best pairs" if quantiles else f"Pairs in each interval of {scorer}"
    notes = [f"{_OOV_NOTE} They are those of the baseline with all of a corpus's scored pairs."] if rates else []
    notes += threshold_notes(lake, corpora, scorer)
    return "\n\n".join([title, table(["languages", "corpus", "kept", "scored", *headers, *rates], rows), *notes])


def _cells(buckets: BucketFacts, quantiles: int | None) -> dict[float, object]:
    """The pairs of each interval by its lower edge or, for quantiles, the edge by the share of pairs that reach it."""
    if not quantiles:
        return {row.low: row.pairs for row in buckets.of_kind("interval") if row.pairs}
    above = buckets.of_kind("cumulative")
    return {
        top / quantiles: next(f"{row.low:g}" for row in above if row.pairs * quantiles >= above[-1].pairs * top)
        for top in range(1, quantiles + 1)
    }
