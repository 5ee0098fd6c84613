"""Trains and scores the cells of any design, and stores their results."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from bitextlake.errors import UserError, suggestion
from bitextlake.evaluation.comparisons import resamples_of
from bitextlake.evaluation.run import Evaluation
from bitextlake.evaluation.systems import Neural, System
from bitextlake.evaluation.tests import Test, find_tests
from bitextlake.experiments.designs import DESIGNS, Cell
from bitextlake.experiments.options import ExperimentOptions
from bitextlake.export.options import ALL
from bitextlake.lake.corpora import all_corpora
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import Slice, slice_name
from bitextlake.metrics.bootstrap import compare, interval, over_seeds
from bitextlake.models.choice import TranslationModel
from bitextlake.progress import note
from bitextlake.training.data import TrainingData
from bitextlake.training.options import DataOptions
from bitextlake.training.run import Training, train_all

VERSION = 1


class ExperimentRun:
    def __init__(self, lake: Lake, options: ExperimentOptions) -> None:
        self._lake, self._options = lake, options

    def run(self) -> dict[str, int]:
        """Returns how much was not already done."""
        lake, options = self._lake, self._options
        self._check_names()
        tests = find_tests(lake, options.testset, options.langs)
        for test, dev in zip(tests, find_tests(lake, options.dev, options.langs), strict=True):
            if test.made.fingerprint == dev.made.fingerprint:
                raise UserError("--dev and --testset are the same lines. The systems are tuned on the first.")
        cells = {test: DESIGNS[options.design](lake, options, test.direction, self._size_of) for test in tests}
        trainings = {
            (test, name): Training(lake, name, TrainingData(lake, cell.data.model_copy(update={"seed": seed})), options)
            for test in tests
            for cell in cells[test]
            for seed, name in enumerate(self._systems(cell.system), options.seed)
        }
        if not options.experiment and any(training.has_other_options for training in trainings.values()):
            raise UserError(
                f"The systems of {options.title} were trained with other options. Give --experiment with a new name "
                f"to keep them, or --experiment {options.title} to replace them."
            )
        note(f"{options.title} has {len(trainings)} systems.")
        trained = train_all(list(trainings.values()), options)

        grid: dict[Test, list[System]] = {test: [] for test in tests}
        for test, name in trainings:
            grid[test].append(Neural(name, TranslationModel(lake, name, options)))
        evaluation = Evaluation(lake, options)
        evaluation.run(grid)
        return {"trained": trained, **evaluation.counts, "tables": self._store(cells)}

    def _check_names(self) -> None:
        options, known = self._options, sorted({corpus.name for corpus in all_corpora(self._lake)})
        for name in {*options.min_score, *options.max_score, *options.top, *options.top_tokens} - {ALL, *known}:
            raise UserError(f"The lake holds no corpus named {name}. {suggestion(name, known)}")

    def _systems(self, cell: str) -> list[str]:
        first = f"{self._options.title}/{cell}"
        return [first, *(f"{first}/{number}" for number in range(2, self._options.seeds + 1))]

    def _size_of(self, options: DataOptions) -> int:
        data = TrainingData(self._lake, options)
        for made in self._lake.state.of_table("systems"):
            if made.details["plan"] == data.plan:
                return int(made.details["pairs"])
        with scratch_space(self._lake) as scratch:
            count = data.select(scratch)[0].count()
        if not count:
            raise UserError(f"{data.corpora[0]} has no pair that meets the options and matches no test set.")
        return count

    def _store(self, cells: Mapping[Test, Sequence[Cell]]) -> int:
        lake, options, pending, count = self._lake, self._options, Pending(self._lake), 0
        for test, found in cells.items():
            keys = [
                (*test.key, s, m) for cell in found for s in self._systems(cell.system) for m in options.metric_names
            ]
            key, layout = (
                (test.key[0], options.title, test.key[2]),
                [(cell.section, cell.label, cell.data.description) for cell in found],
            )
            made = lake.state.plan("experiments", key, [slice_name("metrics", key) for key in keys], VERSION, layout)
            if not lake.state.holds(made):
                made.details = {"rows": [row for name in options.metric_names for row in self._rows(test, found, name)]}
                pending.add(made, made.details["rows"])
                count += 1
        pending.commit()
        return count

    def _rows(self, test: Test, cells: Sequence[Cell], metric: str) -> list[dict[str, Any]]:
        state = self._lake.state
        runs: dict[str, list[Slice]] = {
            cell.system: [
                state.slices[slice_name("metrics", (*test.key, s, metric))] for s in self._systems(cell.system)
            ]
            for cell in cells
        }
        stored = resamples_of(self._lake, [made for found in runs.values() for made in found])
        resamples = {name: over_seeds([stored[m.key] for m in runs[name]], at) for at, name in enumerate(runs)}
        scores = {name: [made.details["score"] for made in found] for name, found in runs.items()}
        rows = []
        for cell in cells:
            systems, score = self._systems(cell.system), fmean(scores[cell.system])
            trained = state.slices[slice_name("systems", (test.key[0], systems[0], test.key[2]))].details
            row: dict[str, Any] = {
                "design": self._options.design,
                "section": cell.section,
                "label": cell.label,
                "systems": systems,
            }
            row |= {"selection": cell.data.description, "pairs": trained["pairs"], "is_relative": cell.is_relative}
            row |= {"testset": test.key[1], "metric": metric, "signature": runs[cell.system][0].details["signature"]}
            row |= dict(zip(("score", "ci_low", "ci_high"), (score, *interval(resamples[cell.system])), strict=True))
            translations = state.slices[slice_name("translations", (*test.key, systems[0]))]
            row["unreachable"] = translations.details.get("unreachable", 0)
            row["seed_sd"] = stdev(scores[cell.system]) if len(systems) > 1 else None
            if cell.baseline != cell.system:
                found = compare(score - fmean(scores[cell.baseline]), resamples[cell.system], resamples[cell.baseline])
                row |= dict(zip(("difference", "difference_low", "difference_high", "p_value"), found, strict=True))
                row["baseline"] = self._systems(cell.baseline)[0]
            rows.append(row)
        return rows
