"""The stored scores of an experiment's cells, each over its seeds."""

from statistics import fmean, stdev
from typing import Any

from bitextlake.lake.view import LakeReader
from bitextlake.methods.metrics.bootstrap import Difference, compare, interval, over_seeds
from bitextlake.translation.evaluation.comparisons import resamples_of
from bitextlake.translation.experiments.cells import Layout
from bitextlake.translation.tables import METRICS


class CellScores:
    """By one metric."""

    def __init__(self, lake: LakeReader, layout: Layout, metric: str) -> None:
        self.metric = metric
        self._runs = {
            cell: [lake.one(METRICS, (*layout.test.key, name, metric)) for name in layout.systems(cell)]
            for cell in layout.seeds
        }
        stored = resamples_of(lake, [run for runs in self._runs.values() for run in runs])
        self._resamples = {
            cell: over_seeds([stored[run.key] for run in runs], at)
            for at, (cell, runs) in enumerate(self._runs.items())
        }

    def _scores(self, cell: str) -> list[float]:
        return [run.facts.score for run in self._runs[cell]]

    def columns(self, cell: str) -> dict[str, Any]:
        scores, (low, high) = self._scores(cell), interval(self._resamples[cell])
        spread, signature = stdev(scores) if len(scores) > 1 else None, self._runs[cell][0].facts.signature
        return {"score": fmean(scores), "ci_low": low, "ci_high": high, "seed_sd": spread, "signature": signature}

    def difference(self, cell: str, other: str) -> Difference:
        return compare(
            fmean(self._scores(cell)) - fmean(self._scores(other)), self._resamples[cell], self._resamples[other]
        )
