"""Score buckets, what they add to the vocabulary, and how well mining found the gold pairs."""

from typing import Any

from bitextlake.lake.state import SliceRecord, State
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.scoring.buckets.summary import OOV_COLUMNS, Line, lines_of
from bitextlake.scoring.tables import GoldFacts


def gather(subject: Subject) -> dict[str, Any] | None:
    state, found = subject.lake.state, []
    for corpus in subject.detailed:
        buckets = [made for made in state.of_table("buckets") if made.key[:2] == corpus.key and not made.stale]
        gold = state.get("gold_results", corpus.key)
        if buckets or (gold and not gold.stale):
            found.append((corpus, [_scorer(state, made) for made in buckets], _gold(gold)))
    return {"corpora": found} if found else None


def _scorer(state: State, made: SliceRecord) -> dict[str, Any]:
    name, oov = made.key[2], state.get("oov", made.key)
    if (scores := state.get("scores", made.key)) and scores.details.get("predicted_by"):
        name += " (predicted)"
    intervals, cumulative = (lines_of(state, made.key, kind) for kind in ("interval", "cumulative"))
    rising = [row for row in made.details["rows"] if row["kind"] == "interval"][::-1]
    above = [line for line in cumulative if line.low is not None][::-1]
    lows = [row["low"] for row in rising]
    return {
        "name": name,
        "tables": {"Interval": intervals, "Cumulative": cumulative},
        "sizes": plots.intervals([*lows, rising[-1]["high"]], [row["pairs"] for row in rising], f"{name} score"),
        "totals": plots.curves(lows, {"": [line.pairs or 0 for line in above]}, f"least {name} score", "pairs"),
        "oov": oov and not oov.stale and oov.details["shared"] | {"plots": _oov_plots(cumulative[0], above, name)},
    }


def _oov_plots(baseline: Line, above: list[Line], scorer: str) -> list[str]:
    drawn = []
    for unit in ("token", "type"):
        places = {side: at for at, (side, each) in enumerate(OOV_COLUMNS) if each == unit}
        series = {side: [line.oov[at] for line in above] for side, at in places.items()}
        levels = [baseline.oov[at] for at in places.values()]
        lows = [line.low or 0.0 for line in above]
        drawn.append(plots.curves(lows, series, f"least {scorer} score", f"unknown {unit}s, %", levels))
    return drawn


def _gold(made: SliceRecord | None) -> dict[str, Any] | None:
    if not made or made.stale:
        return None
    rows = made.details["rows"]
    series = {label: [row[label.lower()] for row in rows] for label in ("precision", "recall", "F1")}
    return dict(GoldFacts(rows=rows).best) | {
        "plot": plots.curves([row["threshold"] for row in rows], series, "least margin", "percent")
    }


SECTION = Section("Scores", 25, gather)
