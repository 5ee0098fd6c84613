"""Sets that `testset` built, and validations of difficulty."""

from typing import Any

import numpy as np

from bitextlake.lake.state import SliceRecord
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.testsets import summary
from bitextlake.testsets.tables import CANDIDATES, VALIDATIONS

DETAILED_SETS = 12

_LABELS = {
    "length": "characters",
    "frequency": "log probability of the words",
    "depth": "depth of the parse",
    "svo": "subject-verb-object structures",
}


def gather(subject: Subject) -> dict[str, Any] | None:
    sets = [
        {
            "steps": summary.steps_grid(made),
            "statistics": summary.statistics_grid(made),
            "goals": summary.goals_grid(made),
            "topics": summary.topics_grid(made),
            "plots": [_distribution(made, name) for name in _LABELS if name in made.details["histograms"]],
        }
        for made in subject.slices(CANDIDATES)[:DETAILED_SETS]
    ]
    validations = [
        (summary.validation_grid(made), _curve(made.details["rows"])) for made in subject.slices(VALIDATIONS)
    ]
    return {"sets": sets, "validations": validations} if sets or validations else None


def _distribution(made: SliceRecord, measure: str) -> str:
    """The paper's Figure 2. The axis stops where 99% of each series is in."""
    series = {"the set": made.details["histograms"], "screened pool": made.details["pool_histograms"]}
    series |= dict([made.details["beside"]]) if made.details["beside"] else {}
    values = {name: np.array([(int(v), n) for v, n in found[measure].items()]).T for name, found in series.items()}
    ends = [np.percentile(v, [0.5, 99.5], weights=n, method="inverted_cdf") for v, n in values.values()]
    low, high = int(np.min(ends)), int(np.max(ends)) + 1
    width = -(-(high - low) // 15)
    edges = np.arange(low, high + width, width)
    shares = {name: 100 * np.histogram(v + 0.5, edges, weights=n)[0] / n.sum() for name, (v, n) in values.items()}
    return plots.outlines((edges - 0.5 * (width == 1)).tolist(), shares, _LABELS[measure])


def _curve(rows: list[dict[str, Any]]) -> str:
    def column(name: str) -> list[float]:
        return [np.nan if row.get(name) is None else row[name] for row in rows]

    series = {name: column(name) for name in ("hardest", "longest", "random")}
    band = (column("random_low"), column("random_high"))
    return plots.against_band(column("percent"), series, band, "share of the lines, %", "Kendall's tau")


SECTION = Section("Test sets", 70, gather, needs_corpora=False)
