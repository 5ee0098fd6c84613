"""`bitextlake run`"""

from functools import cached_property
from typing import Annotated

from pydantic import Field, PositiveInt, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Chain, Job, Outcome
from bitextlake.app.pipeline import load_pipeline
from bitextlake.base.errors import UserError
from bitextlake.base.options import Metavar, Positional, Texts
from bitextlake.base.progress import note
from bitextlake.base.resources import shipped
from bitextlake.corpus.tables import PAIRS
from bitextlake.lake import LakeView


class Run(Chain):
    """Run a pipeline: a shipped one by name, or a YAML file.

    The options of every step are checked before the first one starts. --lake
    overrides the pipeline's own.
    """

    name = "run"
    reports_each_part = True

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

    @cached_property
    def parts(self) -> list[Job]:
        values: dict[str, list[str]] = {}
        for name, _, value in (setting.partition("=") for setting in self.set):
            values.setdefault(name, []).append(value)
        settings = {name: listed if len(listed) > 1 else listed[0] for name, listed in values.items()}
        return load_pipeline(self.pipeline, settings, self.lake if "lake" in self.model_fields_set else None)

    def chosen(self) -> range:
        if self.step and self.step > len(self.parts):
            raise UserError(f"{self.pipeline} has only {len(self.parts)} steps.")
        return range(self.step - 1, self.step) if self.step else super().chosen()

    def lake_uri(self) -> str:
        return self.parts[0].lake

    def spark_settings(self) -> dict[str, str]:
        return {name: value for index in self.chosen() for name, value in self.parts[index].spark_settings().items()}

    def uses_delta_spark(self) -> bool:
        return any(self.parts[index].uses_delta_spark() for index in self.chosen())

    def typed_outputs(self) -> list[str]:
        """A shipped pipeline's own defaults are not the user's choice."""
        names = [name for part in self.parts for name in part.typed_outputs()]
        if self.pipeline not in shipped("pipelines", ".yaml"):
            return names
        return [name for name in names if name in {setting.partition("=")[2] for setting in self.set}]

    def adapt(self, part: Job, lake: LakeView) -> Job | Outcome:
        """Skips a step that is only about corpora whose landing folders have always been empty."""
        if isinstance(named := getattr(part, "corpus", None), list):
            awaited = {name for each in self.parts for name in each.awaits(lake)}
            if awaited and (awaited.issuperset(named) if named else not lake.all(PAIRS)):
                note(f"{part.name}: no file has landed yet, so it was skipped.")
                return Outcome(skipped=True)
        return part


if __name__ == "__main__":
    submit(Run)
