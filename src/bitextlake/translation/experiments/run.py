"""Trains and scores the cells of any design, and stores their results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.options import ALL
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.corpora import all_corpora
from bitextlake.corpus.testsets import Test, find_tests
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord, slice_name
from bitextlake.translation.evaluation.run import Evaluation
from bitextlake.translation.evaluation.systems import translating
from bitextlake.translation.experiments import recommendation
from bitextlake.translation.experiments.cells import Cell
from bitextlake.translation.experiments.designs import DESIGNS
from bitextlake.translation.experiments.enrichment import BASELINE
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.experiments.scores import CellScores, scores_on_lines
from bitextlake.translation.experiments.unknown_words import unknown_rates
from bitextlake.translation.models import TranslationModel
from bitextlake.translation.training.data import TrainingData
from bitextlake.translation.training.kinds import KINDS
from bitextlake.translation.training.options import DataOptions
from bitextlake.translation.training.system import HELD_OUT_HALF

VERSION = 2


@dataclass
class _Grid:
    """The cells of one direction. `seeds` and `held_out_scores` are by a cell's system."""

    test: Test
    held_out: Test
    cells: list[Cell]
    seeds: dict[str, int]
    held_out_scores: dict[str, float] = field(default_factory=dict)
    winners: list[Cell] = field(default_factory=list)


class ExperimentRun:
    def __init__(self, lake: Lake, options: ExperimentOptions, lake_as_given: str) -> None:
        self._lake, self._options, self._lake_as_given = lake, options, lake_as_given
        self._counts = Counter(trained=0)
        self._halves_dev = options.design == "staggered" and not options.held_out

    def check(self) -> None:
        """Refuses names that the lake does not hold, and test sets that would flatter the systems."""
        options, known = self._options, sorted({corpus.name for corpus in all_corpora(self._lake)})
        for name in {*options.min_score, *options.max_score, *options.top, *options.top_tokens} - {ALL, *known}:
            raise UserError(f"The lake holds no corpus named {name}. {suggestion(name, known)}")
        for direction in options.langs:
            RegisteredTests(self._lake, direction.lang_pair).refuse_changed()
            names = {"--dev": options.dev, "--held-out": options.held_out, "--testset": options.testset}
            seen: dict[str, str] = {}
            for flag, test in ((flag, self._test(name, direction)) for flag, name in names.items() if name):
                if (earlier := seen.setdefault(test.registered.fingerprint, flag)) != flag:
                    raise UserError(f"{earlier} and {flag} are the same lines. The systems are chosen by the first.")
            if self._halves_dev and self._test(options.dev, direction).lines < 2:
                raise UserError(f"Half of {options.dev} is held out, but it has only one line.")

    def run(self) -> dict[str, int]:
        """Returns how much was not already done."""
        grids = [self._grid(direction) for direction in dict.fromkeys(self._options.langs)]
        self._train(grids)
        if self._options.design == "staggered":
            for grid in grids:
                self._choose(grid)
            self._train(grids)
        self._evaluate({grid.test: [n for names in self._systems(grid).values() for n in names] for grid in grids})
        pending = Pending(self._lake)
        self._counts["tables"] = sum(self._store(grid, pending) for grid in grids)
        pending.commit()
        return dict(self._counts)

    def _test(self, name: str, direction: Direction) -> Test:
        return find_tests(self._lake, name, [direction])[0]

    def _grid(self, direction: Direction) -> _Grid:
        options = self._options
        cells = DESIGNS[options.design](self._lake, options, direction, self._size_of)
        test, held_out = (self._test(name, direction) for name in (options.testset, options.held_out or options.dev))
        return _Grid(test, held_out, cells, {cell.system: options.seeds for cell in cells})

    def _systems(self, grid: _Grid) -> dict[str, list[str]]:
        """The names of each cell's systems, one for each seed."""
        firsts = {cell: f"{self._options.title}/{cell}" for cell in grid.seeds}
        return {cell: [name, *(f"{name}/{n}" for n in range(2, grid.seeds[cell] + 1))] for cell, name in firsts.items()}

    def _size_of(self, options: DataOptions) -> int:
        data = TrainingData(self._lake, options)
        for made in self._lake.state.of_table("systems"):
            if made.details["pairs_plan"] == data.pairs_plan:
                return int(made.details["pairs"])
        with scratch_space(self._lake) as scratch:
            count = data.select(scratch)[0].count()
        if not count:
            raise UserError(f"{data.corpora[0]} has no pair that meets the options and matches no test set.")
        return count

    def _train(self, grids: Sequence[_Grid]) -> None:
        lake, options, kind = self._lake, self._options, KINDS[self._options.kind]
        trainings = [
            kind.training(
                lake, name, TrainingData(lake, data.model_copy(update={"seed": seed})), options, self._halves_dev
            )
            for grid in grids
            for cell, data in {cell.system: cell.data for cell in grid.cells}.items()
            for seed, name in enumerate(self._systems(grid)[cell], options.seed)
        ]
        if not options.experiment and any(training.has_other_options for training in trainings):
            raise UserError(
                f"The systems of {options.title} were trained with other options. Give --experiment with a new name "
                f"to keep them, or --experiment {options.title} to replace them."
            )
        note(f"{options.title} has {len(trainings)} systems.")
        self._counts["trained"] += kind.train(trainings, options)

    def _evaluate(self, wanted: Mapping[Test, Sequence[str]]) -> None:
        lake, options = self._lake, self._options
        evaluation = Evaluation(lake, options)
        evaluation.run(
            {test: [translating(n, TranslationModel(lake, n, options), test) for n in wanted[test]] for test in wanted}
        )
        self._counts.update(evaluation.counts)

    def _choose(self, grid: _Grid) -> None:
        """By the first metric, on lines that neither tuned the systems nor will test them."""
        options, test, all_systems = self._options, grid.held_out, self._systems(grid)
        systems = {
            cell.system: all_systems[cell.system][: options.seeds] for cell in recommendation.thresholds(grid.cells)
        }
        names = [name for found in systems.values() for name in found]
        self._evaluate({test: names})
        metric = options.make_metric(options.metric_names[0], test.direction.target, test.reference_count)
        scores = scores_on_lines(self._lake, test, metric, names, HELD_OUT_HALF if self._halves_dev else slice(None))
        grid.held_out_scores = {cell: fmean(map(scores.__getitem__, found)) for cell, found in systems.items()}
        grid.winners = recommendation.winners(grid.cells, grid.held_out_scores, metric.name)
        for cell in grid.winners:
            grid.seeds |= dict.fromkeys(
                [cell.system, cell.baseline, BASELINE], max(options.seeds, recommendation.SEEDS)
            )

    def _store(self, grid: _Grid, pending: Pending) -> bool:
        lake, options, test, systems = self._lake, self._options, grid.test, self._systems(grid)
        keys = [
            (*test.key, name, metric) for names in systems.values() for name in names for metric in options.metric_names
        ]
        inputs = [slice_name("metrics", key) for key in keys]
        for cell in grid.winners:  # A system outlives its corpora, but a threshold for them does not.
            extra = (test.key[0], cell.facts["extra"])
            inputs += [slice_name("gold_results", extra), slice_name("buckets", (*extra, cell.facts["scorer"]))]
            inputs += TrainingData(lake, cell.data).made_from
        layout = [(cell.section, cell.label, cell.data.description) for cell in grid.cells]
        settings = VERSION, layout, options.metric_names, grid.held_out_scores, self._lake_as_given * bool(grid.winners)
        made = lake.state.plan("experiments", (test.key[0], options.title, test.key[2]), inputs, *settings)
        if lake.state.holds(made):
            return False
        scores = {metric: CellScores(lake, test, metric, systems) for metric in options.metric_names}
        rates = unknown_rates(test, [names[0] for names in systems.values()]) if options.baseline else {}
        rows = [
            self._row(grid, cell, metric, found) | rates.get(systems[cell.system][0], {})
            for metric, found in scores.items()
            for cell in grid.cells
        ]
        made.details = {"rows": rows}
        pending.add(made, rows)
        if grid.winners:
            first, advised = scores[options.metric_names[0]], SliceRecord.derived("recommendations", made.key, [made])
            advised.details["rows"] = [
                recommendation.recommendation(lake.state, self._lake_as_given, cell, rows[: len(grid.cells)], first)
                for cell in grid.winners
            ]
            pending.add(advised, advised.details["rows"])
        return True

    def _row(self, grid: _Grid, cell: Cell, metric: str, scores: CellScores) -> dict[str, Any]:
        state, test, systems = self._lake.state, grid.test, self._systems(grid)
        first = systems[cell.system][0]
        row = cell.facts | scores.columns(cell.system)
        row |= {"design": self._options.design, "section": cell.section, "label": cell.label}
        row |= {"systems": systems[cell.system], "selection": cell.data.description, "is_relative": cell.is_relative}
        row |= {"pairs": state.slices[slice_name("systems", (test.key[0], first, test.key[2]))].details["pairs"]}
        row |= {"testset": test.key[1], "metric": metric}
        row["unreachable"] = state.slices[slice_name("translations", (*test.key, first))].details.get("unreachable", 0)
        if metric == self._options.metric_names[0] and cell.facts.get("kind") == "cumulative":
            row["held_out_score"] = grid.held_out_scores[cell.system]
        if cell.baseline != cell.system:
            found = scores.difference(cell.system, cell.baseline)
            row |= dict(zip(("difference", "difference_low", "difference_high", "p_value"), found, strict=True))
            row["baseline"] = systems[cell.baseline][0]
        return row
