"""The options that say how systems are run and scored, shared by `evaluate` and `experiment`."""

from typing import Annotated, Self, TypeVar

from pydantic import Field, create_model, field_validator, model_validator

from bitextlake.base.options import Metavar, Names, Options
from bitextlake.methods.metrics.metric import Metric, all_metrics, known_metric
from bitextlake.methods.models.options import DecodingOptions

Group = TypeVar("Group", bound=Options)

_DEFAULTS = [name for name, metric in all_metrics().items() if metric.is_default]


def _with_options_of_metrics(group: type[Group]) -> type[Group]:
    groups = dict.fromkeys([group, *(metric.options for metric in all_metrics().values())])
    # The fields of the last base come first. A group that another one extends must not be listed too.
    bases = tuple(one for one in reversed(groups) if not any(one in other.__mro__[1:] for other in groups))
    return create_model(group.__name__, __base__=bases, __module__=__name__)  # type: ignore[arg-type]


@_with_options_of_metrics
class EvaluationOptions(DecodingOptions):
    metric: Annotated[Names, Metavar("NAME")] = Field(
        [], description=f"Any of {', '.join(all_metrics())}. By default {' and '.join(_DEFAULTS)}."
    )

    @field_validator("metric")
    @classmethod
    def _are_known(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(known_metric, names)))

    @model_validator(mode="after")
    def _suit_the_metrics(self) -> Self:
        for name, metric in all_metrics().items():
            metric.validate(self, name in self.metric_names)
        return self

    @property
    def metric_names(self) -> list[str]:
        implied = [name for name, metric in all_metrics().items() if metric.is_implied(self)]
        return list(dict.fromkeys((self.metric or _DEFAULTS) + implied))

    def check_metrics(self, language: str) -> None:
        for name in self.metric_names:
            all_metrics()[name].check_installed(self, language)

    def metrics(self, language: str, references: int) -> list[Metric]:
        return [all_metrics()[name](self, language, references) for name in self.metric_names]
