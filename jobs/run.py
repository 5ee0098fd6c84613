"""`bitextlake run`"""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PositiveInt, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import Metavar, Positional, Texts
from bitextlake.base.progress import note
from bitextlake.base.resources import shipped

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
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

    def uses_delta_spark(self) -> bool:
        return any(step.uses_delta_spark() for step in self._steps())

    def typed_outputs(self) -> list[str]:
        """A shipped pipeline's own defaults are not the user's choice."""
        names = [name for step in self._all_steps() for name in step.typed_outputs()]
        if self.pipeline not in shipped("pipelines", ".yaml"):
            return names
        return [name for name in names if name in {setting.partition("=")[2] for setting in self.set}]

    def preflight(self, lake: "Lake") -> None:
        """A destination is checked however far ahead its step is, also by a run of one earlier step."""
        from bitextlake.app.position import at_step

        steps, has_written = self._all_steps(), False
        for index in range(self._chosen(steps).start, len(steps)):
            step = steps[index]
            is_ready = index in self._chosen(steps) and not has_written  # It may read what an earlier step writes.
            if is_ready or step.name in ("export", "report"):
                with at_step(self, steps, index):
                    step.preflight(lake)
            has_written |= bool(step.typed_outputs())

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.app.position import at_step

        steps = self._all_steps()
        for number, index in enumerate(self._chosen(steps)):
            step = steps[index]
            if self._has_nothing_yet(step, runner.store):
                note(f"{step.name}: no file has landed yet, so it was skipped.")
                continue
            with at_step(self, steps, index):
                summary = runner.run(step).summary
            if summary:
                print("\n" * bool(number) + summary, flush=True)
            runner.record()
        return Outcome()

    def _has_nothing_yet(self, step: Job, lake: "Lake") -> bool:
        """Whether the step is only about corpora whose landing folders have always been empty."""
        from bitextlake.corpus.corpora import all_corpora

        named = getattr(step, "corpus", None)
        if not isinstance(named, list):
            return False
        awaited = {name for each in self._all_steps() for name in each.awaits(lake)}
        return bool(awaited) and (set(named) <= awaited if named else not all_corpora(lake))

    def _steps(self) -> list[Job]:
        steps = self._all_steps()
        return [steps[index] for index in self._chosen(steps)]

    def _chosen(self, steps: list[Job]) -> range:
        if self.step and self.step > len(steps):
            raise UserError(f"{self.pipeline} has only {len(steps)} steps.")
        return range(self.step - 1, self.step) if self.step else range(len(steps))

    def _all_steps(self) -> list[Job]:
        from bitextlake.app.pipeline import load_pipeline

        values: dict[str, list[str]] = {}
        for name, _, value in (setting.partition("=") for setting in self.set):
            values.setdefault(name, []).append(value)
        settings = {name: found if len(found) > 1 else found[0] for name, found in values.items()}
        return load_pipeline(self.pipeline, settings, self.lake if "lake" in self.model_fields_set else None)


if __name__ == "__main__":
    submit(Run)
