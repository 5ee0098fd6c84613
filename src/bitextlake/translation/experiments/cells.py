"""The cells of an experiment, and their scores over the seeds."""

from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from bitextlake.corpus.testsets import Test
from bitextlake.lake import LakeReader
from bitextlake.methods.metrics.bootstrap import Difference, compare, interval, over_seeds
from bitextlake.translation.evaluation.results import resamples_of
from bitextlake.translation.tables import METRICS, Addition, SystemKey
from bitextlake.translation.training.options import DataOptions

BASELINE = "baseline"
"""The `system` of the cell that the other corpora are added to."""


@dataclass(frozen=True)
class Cell:
    """A row of the results. Cells with the same `system` share it, and `baseline` names another cell's.

    With `is_relative`, the table shows the difference from the baseline in place of the score.
    """

    section: str
    label: str
    system: str
    data: DataOptions
    baseline: str
    is_relative: bool = False
    adds: Addition = field(default_factory=Addition)


@dataclass
class Layout:
    """The cells of one direction. `seeds` and `held_out_scores` are by a cell's `system`."""

    title: str
    test: Test
    cells: list[Cell]
    seeds: dict[str, int]
    held_out_scores: dict[str, float] = field(default_factory=dict)
    winners: list[Cell] = field(default_factory=list)

    def systems(self, cell: str) -> list[str]:
        """Their names in the lake, one for each seed."""
        return [f"{self.title}/{cell}", *(f"{self.title}/{cell}/{n}" for n in range(2, self.seeds[cell] + 1))]

    def first_system(self, cell: str) -> SystemKey:
        return SystemKey(self.test.key.lang_pair, self.systems(cell)[0], self.test.key.direction)

    @property
    def names(self) -> list[str]:
        return [name for cell in self.seeds for name in self.systems(cell)]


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
