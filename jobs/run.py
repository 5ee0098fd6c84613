"""`bitextlake run`"""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PositiveInt, field_validator

from bitextlake.errors import UserError
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import Metavar, Positional, Texts
from bitextlake.progress import note

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Run(Job):
    """Run a pipeline: a shipped one by name, or a YAML file.

    The options of every step are checked before the first one starts. --lake
    overrides the pipeline's own.
    """

    name = "run"

    pipeline: Annotated[str, Positional, Metavar("PIPELINE")] = Field(description="A name, or a YAML file.")
    set: Annotated[Texts, Metavar("NAME=VALUE")] = Field(
        [], description="Set a parameter. Setting one again makes it a list."
    )
    step: PositiveInt | None = Field(
        None, description="Run only this step, from 1. This is what a scheduler's task does."
    )

    @field_validator("set")
    @classmethod
    def _assignments(cls, settings: list[str]) -> list[str]:
        for setting in settings:
            if "=" not in setting:
                raise ValueError(f"{setting!r} is not of the form NAME=VALUE")
        return settings

    def lake_uri(self) -> str:
        return self._steps()[0].lake

    def spark_settings(self) -> dict[str, str]:
        return {name: value for step in self._steps() for name, value in step.spark_settings().items()}

    def rows_added(self) -> int | None:
        added = [step.rows_added() for step in self._steps()]
        return None if None in added else sum(filter(None, added))

    def preflight(self, lake: "Lake") -> None:
        for step in self._steps():
            step.preflight(lake)
            if getattr(step, "out", None):  # Later steps may read what this one writes.
                break

    def run(self, runner: "Runner") -> Outcome:
        for number, step in enumerate(self._steps()):
            if self._has_nothing_yet(step, runner.lake):
                note(f"{step.name}: no file has landed yet, so it was skipped.")
                continue
            if summary := runner.run(step).summary:
                print("\n" * bool(number) + summary, flush=True)
            runner.record()
        return Outcome()

    def _has_nothing_yet(self, step: Job, lake: "Lake") -> bool:
        """Whether the step is only about corpora whose landing folders have always been empty."""
        from bitextlake.lake.corpora import all_corpora

        named = getattr(step, "corpus", None)
        if not isinstance(named, list):
            return False
        awaited = {name for each in self._all_steps() for name in each.awaits(lake)}
        return bool(awaited) and (set(named) <= awaited if named else not all_corpora(lake))

    def _steps(self) -> list[Job]:
        steps = self._all_steps()
        if self.step and self.step > len(steps):
            raise UserError(f"{self.pipeline} has only {len(steps)} steps.")
        return [steps[self.step - 1]] if self.step else steps

    def _all_steps(self) -> list[Job]:
        from bitextlake.frame.pipeline import load_pipeline

        values: dict[str, list[str]] = {}
        for name, _, value in (setting.partition("=") for setting in self.set):
            values.setdefault(name, []).append(value)
        settings = {name: found if len(found) > 1 else found[0] for name, found in values.items()}
        return load_pipeline(self.pipeline, settings, self.lake if "lake" in self.model_fields_set else None)


if __name__ == "__main__":
    Run.main()
