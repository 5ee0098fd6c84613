"""`bitextlake evaluate`"""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, CorpusNames, Label, LangsList, Metavar, Paths, Several, Texts
from bitextlake.base.progress import note
from bitextlake.translation.evaluation.options import EvaluationOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.corpus.testsets import Test
    from bitextlake.lake.lake import Lake
    from bitextlake.translation.evaluation.systems import Hypotheses, System
    from bitextlake.translation.models import TranslationModel


class Evaluate(EvaluationOptions, Job):
    """Translate a test set with some systems, and score and compare them.

    Without --system or --hypotheses, it scores the translations that the lake holds.
    A killed run keeps the directions that it has finished.
    """

    name = "evaluate"
    reads = ("testsets", "test_segments", "systems", "training_pairs", "pairs")
    writes = ("translations", "segment_scores", "metrics", "comparisons", "seen_lines")

    testset: CorpusName = Field(description="A registered test set.")
    langs: LangsList = Field([], description="The direction. By default, all that the test set and a system have.")
    system: Annotated[Texts, Metavar("NAME")] = Field(
        [], description="A system that was trained here, or a model's hub name or folder."
    )
    hypotheses: Annotated[Paths, Several] = Field([], description="Files with the output of other systems.")
    save_as: Label | None = Field(None, description="A name for the one file or outside model.")
    baseline: Annotated[str, Metavar("NAME")] | None = Field(
        None, description="The system to print p-values against, of this run or an earlier one. By default, the first."
    )
    trained_on: CorpusNames = Field([], description="Corpora that the outside systems saw, to report the overlap with.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.save_as and len(self.system) + len(self.hypotheses) != 1:
            raise ValueError("--save-as names one system")
        return self

    def preflight(self, lake: "Lake") -> None:
        for direction in self.langs:
            self.check_metrics(direction.target)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.translation.evaluation.results import pivot_grid, scores_grid
        from bitextlake.translation.evaluation.run import Evaluation
        from bitextlake.translation.evaluation.seen import record_overlap
        from bitextlake.translation.experiments.staleness import stale_experiments

        lake, grid = runner.store, self._grid(runner.store)
        for test in grid:
            self.check_metrics(test.direction.target)
        evaluation, names = Evaluation(lake, self), {test: [s.name for s in systems] for test, systems in grid.items()}
        evaluation.run(grid)
        overlaps = record_overlap(lake, names, self.trained_on)

        for line in stale_experiments(lake.state):
            note(line)

        grids = [
            scores_grid(lake, test.key, systems, self.metric_names, self.baseline or systems[0])
            for test, systems in names.items()
        ]
        if (pivot := next(iter(grid)).registered.facts.pivot) and len(grid) > 2:
            grids += [pivot_grid(lake, self.testset, pivot, [t.key for t in grid], name) for name in self.metric_names]
        return Outcome("\n\n".join(map(str, grids)), dict(evaluation.counts), not (evaluation.counts or overlaps))

    def _grid(self, lake: "Lake") -> dict["Test", list["System"]]:
        """The systems to run in each direction."""
        from bitextlake.corpus.corpora import select_corpora
        from bitextlake.corpus.testsets import find_tests
        from bitextlake.translation.evaluation.systems import Stored

        tests = find_tests(lake, self.testset, self.langs)
        for test in tests if self.trained_on else []:
            select_corpora(lake, test.key[0], self.trained_on)
        files, models = self._systems(lake, tests)
        grid: dict[Test, list[System]] = {test: [] for test in tests}
        for name, model in models.items():
            for test, system in self._possible(name, model, tests).items():
                grid[test].append(system)
        for test, systems in grid.items():
            systems += files
            held = [m.key[3] for m in lake.state.of_table("translations") if m.key[:3] == test.key and not m.stale]
            if not (files or models):
                systems += map(Stored, held)
            elif self.baseline in held and systems and all(system.name != self.baseline for system in systems):
                systems.insert(0, Stored(str(self.baseline)))
        grid = {test: systems for test, systems in grid.items() if systems}
        if not grid:
            raise UserError(f"The lake holds no current translation of {self.testset}. Give --system or --hypotheses.")
        if self.baseline and all(system.name != self.baseline for systems in grid.values() for system in systems):
            raise UserError(
                f"There is no translation by {self.baseline} of {self.testset} as it is now. Evaluate it again."
            )
        return grid

    def _systems(self, lake: "Lake", tests: list["Test"]) -> tuple[list["Hypotheses"], dict[str, "TranslationModel"]]:
        from bitextlake.corpus.files.finding import data_files
        from bitextlake.translation.evaluation.systems import Hypotheses, Namer
        from bitextlake.translation.models import TranslationModel
        from bitextlake.translation.systems import systems_named

        namer, files, models = Namer(lake, tests), {}, {}
        found = data_files(self.hypotheses, None)
        if found and len(tests) > 1:
            raise UserError(f"{self.testset} has several directions. Give --langs for that of the hypotheses.")
        outputs = [hypotheses for file in found for hypotheses in Hypotheses.in_file(file, tests[0])]
        if self.save_as and (
            len(outputs) > 1 or any(systems_named(lake.state, n) for n in (self.save_as, *self.system))
        ):
            raise UserError("--save-as names one file or outside model, and not after a system that was trained here.")
        for hypotheses in outputs:
            hypotheses.name = self.save_as or namer.name(hypotheses.origin)
            files[hypotheses.name] = hypotheses
        for model in (TranslationModel(lake, name, self) for name in self.system):
            name = self.save_as or (namer.name(model.origin) if model.origin.startswith("/") else model.name)
            models[name] = model
        return list(files.values()), models

    def _possible(self, name: str, model: "TranslationModel", tests: list["Test"]) -> dict["Test", "System"]:
        """A direction that a model lacks is left out, unless it was asked for or there is no other."""
        from bitextlake.methods.models.framing import UnknownDirectionError
        from bitextlake.translation.evaluation.systems import translating

        possible, problem = {}, None
        for test in tests:
            try:
                possible[test] = translating(name, model, test)
            except UnknownDirectionError as error:
                problem = problem or error
        if problem and (self.langs or not possible):
            raise UserError(str(problem))
        is_known = model.trained or (model.languages(next(iter(possible)).direction).are_known and not self.prompt)
        if len(possible) > 1 and not (self.langs or is_known):
            raise UserError(f"Which directions {name} can do is not known. Give them with --langs.")
        if problem:
            note(f"{name} lacks {len(tests) - len(possible)} of the {len(tests)} directions.")
        return possible


if __name__ == "__main__":
    submit(Evaluate)
