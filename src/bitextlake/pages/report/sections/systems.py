"""Experiments, and the scores of systems on test sets."""

from collections import defaultdict
from typing import Any

from bitextlake.corpus.corpora import find_testset
from bitextlake.corpus.testsets import TestKey
from bitextlake.lake import LakeView
from bitextlake.methods.metrics.metric import all_metrics
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.translation.evaluation.results import pivot_grid, scores_grid
from bitextlake.translation.experiments.summary import (
    experiment_advice,
    experiment_grids,
    experiment_rows,
    recommendations_of,
    stale_experiments,
)
from bitextlake.translation.tables import EXPERIMENTS, METRICS, ExperimentRow, Recommendation, Score

DETAILED_DIRECTIONS = 12


def gather(subject: Subject) -> dict[str, Any] | None:
    lake, multiway = subject.lake, defaultdict(list)
    by_test: dict[TestKey, list[Score]] = defaultdict(list)
    for score in subject.slices(METRICS):
        by_test[score.key.test].append(score)
    for test in by_test:
        if (testset := find_testset(lake, test.lang_pair, test.testset)) and testset.facts.pivot:
            multiway[test.testset, testset.facts.pivot].append(test)
    pivots = [
        pivot_grid(lake, name, pivot, tests, metric)
        for (name, pivot), tests in multiway.items()
        for metric in _metrics([score for test in tests for score in by_test[test]])
    ]
    held = subject.slices(EXPERIMENTS)
    experiments = [_experiment(lake, name) for name in dict.fromkeys(each.key.experiment for each in held)]
    # An experiment's own table says all there is about its systems.
    shown = {system for each in held for row in each.facts.rows for system in row.systems}
    by_test = {test: scores for test, scores in by_test.items() if any(s.key.system not in shown for s in scores)}
    tests = sorted(by_test, key=lambda test: (any(test in group for group in multiway.values()), test))
    detailed = [_scores(subject, test, by_test[test]) for test in tests[:DETAILED_DIRECTIONS]]
    facts = {"experiments": experiments, "pivots": pivots, "tests": detailed, "more": len(tests) - len(detailed)}
    facts["stale"] = stale_experiments(lake)
    return facts if by_test or experiments else None


def _metrics(scores: list[Score]) -> list[str]:
    return [name for name in all_metrics() if any(score.key.metric == name for score in scores)]


def _experiment(lake: LakeView, name: str) -> dict[str, Any]:
    """Its plots are of the first metric."""
    rows = experiment_rows(lake, name)
    rows = [row for row in rows if row.metric == rows[0].metric]
    drawn = _estimates([row for row in rows if row.design != "staggered"])
    for chosen in recommendations_of(lake, name):
        own = [row for row in rows if (row.direction, row.extra) == (chosen.direction, chosen.extra)]
        drawn += [_curve(own, kind, chosen) for kind in ("interval", "cumulative")]
    return {
        "name": name,
        "grids": experiment_grids(lake, name),
        "advice": experiment_advice(lake, name),
        "plots": drawn,
    }


def _estimates(rows: list[ExperimentRow]) -> list[tuple[str, str]]:
    """One for each direction, and each part of the table or extra corpus."""
    parts = defaultdict(list)
    for row in rows:
        title = f"With and without {row.extra}" if row.extra else row.section
        parts[f"{title} ({row.direction}), with 95% intervals."].append((row.label, row.score, row.ci_low, row.ci_high))
    return [(title, plots.estimates(points, all_metrics()[rows[0].metric].title)) for title, points in parts.items()]


def _curve(rows: list[ExperimentRow], kind: str, chosen: Recommendation) -> tuple[str, str]:
    series, is_cumulative = defaultdict(list), kind == "cumulative"
    for row in rows:
        if row.kind == kind and row.low is not None and row.high is not None:
            series[str(row.method)].append((row.low if is_cumulative else (row.low + row.high) / 2, row.score))
    names = {"baseline": "baseline", "language_model": "language model alone"}
    levels = {names[row.kind]: row.score for row in rows if row.kind and row.kind in names}
    marks = {"best F1": chosen.best_f1_threshold, "best held out": chosen.threshold if is_cumulative else None}
    across = f"{'least ' if is_cumulative else ''}{chosen.scorer} score"
    plot = plots.thresholds(series, levels, marks, across, all_metrics()[chosen.metric].title)
    what = "all from a threshold" if is_cumulative else "each interval"
    return f"The baseline with {what} of {chosen.extra} ({chosen.direction}).", plot


def _scores(subject: Subject, test: TestKey, scores: list[Score]) -> dict[str, Any]:
    """The best system by the first metric is the baseline."""
    metrics = _metrics(scores)
    first = all_metrics()[metrics[0]]
    ranked = sorted((s for s in scores if s.key.metric == first.name), key=lambda s: -first.merit(s.facts.score))
    systems = list(dict.fromkeys(score.key.system for score in [*ranked, *scores]))
    points = [(score.key.system, score.facts.score, score.facts.ci_low, score.facts.ci_high) for score in ranked]
    is_plotted = len(ranked) > 1 and len({score.facts.signature for score in ranked}) == 1
    plot = plots.estimates(points, first.title) if is_plotted else None
    return {"grid": scores_grid(subject.lake, test, systems, metrics, systems[0]), "plot": plot}


SECTION = Section("Systems", 60, gather, needs_corpora=False)
