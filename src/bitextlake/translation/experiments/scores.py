"""The stored scores of an experiment's cells, each over its seeds."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from bitextlake.corpus.testsets import Test
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import slice_name
from bitextlake.methods.metrics.bootstrap import Difference, compare, interval, over_seeds
from bitextlake.methods.metrics.metric import Metric
from bitextlake.translation.evaluation.comparisons import resamples_of
from bitextlake.translation.evaluation.results import by_system


class CellScores:
    """By one metric on one test set. `systems` has those of each cell."""

    def __init__(self, lake: Lake, test: Test, metric: str, systems: Mapping[str, Sequence[str]]) -> None:
        self._runs = {
            cell: [lake.state.slices[slice_name("metrics", (*test.key, name, metric))] for name in names]
            for cell, names in systems.items()
        }
        stored = resamples_of(lake, [made for runs in self._runs.values() for made in runs])
        self._resamples = {
            cell: over_seeds([stored[made.key] for made in runs], at)
            for at, (cell, runs) in enumerate(self._runs.items())
        }

    def _scores(self, cell: str) -> list[float]:
        return [made.details["score"] for made in self._runs[cell]]

    def columns(self, cell: str) -> dict[str, Any]:
        scores, (low, high) = self._scores(cell), interval(self._resamples[cell])
        spread, signature = stdev(scores) if len(scores) > 1 else None, self._runs[cell][0].details["signature"]
        return {"score": fmean(scores), "ci_low": low, "ci_high": high, "seed_sd": spread, "signature": signature}

    def difference(self, cell: str, other: str) -> Difference:
        return compare(
            fmean(self._scores(cell)) - fmean(self._scores(other)), self._resamples[cell], self._resamples[other]
        )


def scores_on_lines(lake: Lake, test: Test, metric: Metric, systems: Sequence[str], lines: slice) -> dict[str, float]:
    found = by_system(lake, "segment_scores", [(*test.key, name, metric.name) for name in systems], "statistics")
    return {name: metric.score(np.array(found[name][lines]).sum(axis=0)) for name in systems}
