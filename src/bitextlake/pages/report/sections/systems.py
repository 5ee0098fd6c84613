"""Experiments, and the scores of systems on test sets."""

from collections import defaultdict
from typing import Any

from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import find_testset
from bitextlake.lake.state import SliceRecord, State
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.translation.evaluation.options import TITLES
from bitextlake.translation.evaluation.results import pivot_grid, scores_grid
from bitextlake.translation.experiments.staleness import stale_experiments
from bitextlake.translation.experiments.tables import experiment_advice, experiment_grids, experiment_rows
from bitextlake.translation.tables import EXPERIMENTS, METRICS

DETAILED_DIRECTIONS = 12


def gather(subject: Subject) -> dict[str, Any] | None:
    lake, multiway = subject.lake, defaultdict(list)
    by_test: dict[Key, list[SliceRecord]] = defaultdict(list)
    for made in subject.slices(METRICS):
        by_test[made.key[:3]].append(made)
    for test in by_test:
        if (testset := find_testset(lake.state, test[0], test[1])) and (pivot := testset.details.get("pivot")):
            multiway[test[1], pivot].append(test)
    pivots = [
        pivot_grid(lake, name, pivot, tests, metric)
        for (name, pivot), tests in multiway.items()
        for metric in _metrics([made for test in tests for made in by_test[test]])
    ]
    names = dict.fromkeys(made.key[1] for made in subject.slices(EXPERIMENTS))
    experiments = [_experiment(lake.state, name) for name in names]
    # An experiment's own table says all there is about its systems.
    shown = {
        system for made in subject.slices(EXPERIMENTS) for row in made.details["rows"] for system in row["systems"]
    }
    by_test = {test: found for test, found in by_test.items() if any(made.key[3] not in shown for made in found)}
    tests = sorted(by_test, key=lambda test: (any(test in found for found in multiway.values()), test))
    detailed = [_scores(subject, test, by_test[test]) for test in tests[:DETAILED_DIRECTIONS]]
    facts = {"experiments": experiments, "pivots": pivots, "tests": detailed, "more": len(tests) - len(detailed)}
    facts["stale"] = stale_experiments(lake.state)
    return facts if by_test or experiments else None


def _metrics(scores: list[SliceRecord]) -> list[str]:
    return [name for name in TITLES if any(made.key[4] == name for made in scores)]


def _experiment(state: State, name: str) -> dict[str, Any]:
    """Its plots are of the first metric."""
    rows, chosen = experiment_rows(state, name), experiment_rows(state, name, "recommendations")
    rows = [row for row in rows if row["metric"] == rows[0]["metric"]]
    drawn = _estimates([row for row in rows if row["design"] != "staggered"])
    for found in chosen:
        own = [row for row in rows if (row["direction"], row.get("extra")) == (found["direction"], found["extra"])]
        drawn += [_curve(own, kind, found) for kind in ("interval", "cumulative")]
    return {
        "name": name,
        "grids": experiment_grids(state, name),
        "advice": experiment_advice(state, name),
        "plots": drawn,
    }


def _estimates(rows: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """One for each direction, and each part of the table or extra corpus."""
    parts = defaultdict(list)
    for row in rows:
        title = f"With and without {row['extra']}" if "extra" in row else row["section"]
        point = (row["label"], row["score"], row["ci_low"], row["ci_high"])
        parts[f"{title} ({row['direction']}), with 95% intervals."].append(point)
    return [(title, plots.estimates(found, TITLES[rows[0]["metric"]])) for title, found in parts.items()]


def _curve(rows: list[dict[str, Any]], kind: str, chosen: dict[str, Any]) -> tuple[str, str]:
    series, is_cumulative = defaultdict(list), kind == "cumulative"
    for row in (row for row in rows if row["kind"] == kind):
        series[row["method"]].append((row["low"] if is_cumulative else (row["low"] + row["high"]) / 2, row["score"]))
    names = {"baseline": "baseline", "language_model": "language model alone"}
    levels = {names[row["kind"]]: row["score"] for row in rows if row["kind"] in names}
    marks = {"best F1": chosen["best_f1_threshold"], "best held out": chosen["threshold"] if is_cumulative else None}
    across = f"{'least ' * is_cumulative}{chosen['scorer']} score"
    plot = plots.thresholds(series, levels, marks, across, TITLES[chosen["metric"]])
    what = "all from a threshold" if is_cumulative else "each interval"
    return f"The baseline with {what} of {chosen['extra']} ({chosen['direction']}).", plot


def _scores(subject: Subject, test: Key, scores: list[SliceRecord]) -> dict[str, Any]:
    """The best system by the first metric is the baseline."""
    metrics = _metrics(scores)
    ranked = sorted(
        (m for m in scores if m.key[4] == metrics[0]), key=lambda m: m.details["score"], reverse=metrics[0] != "ter"
    )
    systems = list(dict.fromkeys(made.key[3] for made in [*ranked, *scores]))
    points = [(made.key[3], made.details["score"], made.details["ci_low"], made.details["ci_high"]) for made in ranked]
    is_plotted = len(ranked) > 1 and len({made.details["signature"] for made in ranked}) == 1
    plot = plots.estimates(points, TITLES[metrics[0]]) if is_plotted else None
    return {"grid": scores_grid(subject.lake, test, systems, metrics, systems[0]), "plot": plot}


SECTION = Section("Systems", 60, gather, needs_corpora=False)
