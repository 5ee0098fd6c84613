"""Experiments, and the scores of systems on test sets."""

from collections import defaultdict
from typing import Any

from bitextlake.evaluation.options import TITLES
from bitextlake.evaluation.results import pivot_grid, scores_grid
from bitextlake.experiments.tables import experiment_grids, experiment_rows, stale_experiments
from bitextlake.lake.state import Key, Slice
from bitextlake.report import plots
from bitextlake.report.section import Section, Subject

DETAILED_DIRECTIONS = 12


def gather(subject: Subject) -> dict[str, Any] | None:
    lake, by_test, multiway = subject.lake, defaultdict(list), defaultdict(list)
    for made in subject.slices("metrics"):
        by_test[made.key[:3]].append(made)
    for test in by_test:
        if pivot := lake.state.slices[f"testsets/{test[0]}/{test[1]}"].details.get("pivot"):
            multiway[test[1], pivot].append(test)
    pivots = [
        pivot_grid(lake, name, pivot, tests, metric)
        for (name, pivot), tests in multiway.items()
        for metric in _metrics([made for test in tests for made in by_test[test]])
    ]
    names = dict.fromkeys(made.key[1] for made in subject.slices("experiments"))
    experiments = [(experiment_grids(lake.state, name), _plots(experiment_rows(lake.state, name))) for name in names]
    tests = sorted(by_test, key=lambda test: (any(test in found for found in multiway.values()), test))
    detailed = [_scores(subject, test, by_test[test]) for test in tests[:DETAILED_DIRECTIONS]]
    facts = {"experiments": experiments, "pivots": pivots, "tests": detailed, "more": len(tests) - len(detailed)}
    facts["stale"] = stale_experiments(lake.state)
    return facts if by_test else None


def _metrics(scores: list[Slice]) -> list[str]:
    return [name for name in TITLES if any(made.key[4] == name for made in scores)]


def _plots(rows: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Of the first metric: one for each direction and part of the table."""
    parts = defaultdict(list)
    for row in (row for row in rows if row["metric"] == rows[0]["metric"]):
        parts[f"{row['section']} ({row['direction']})"].append(
            [row[n] for n in ("label", "score", "ci_low", "ci_high")]
        )
    return [(title, plots.estimates(found, TITLES[rows[0]["metric"]])) for title, found in parts.items()]  # type: ignore[arg-type]


def _scores(subject: Subject, test: Key, scores: list[Slice]) -> dict[str, Any]:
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
