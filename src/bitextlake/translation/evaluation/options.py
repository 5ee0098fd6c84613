"""The options that say how systems are run and scored, shared by `evaluate` and `experiment`."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from bitextlake.base.errors import suggestion
from bitextlake.base.options import Metavar, Names
from bitextlake.methods.models.options import BertScoreOptions, DecodingOptions

if TYPE_CHECKING:
    from bitextlake.methods.metrics.metric import Metric

TITLES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "bertscore": "BERTScore", "comet": "COMET"}


def shown(metric: str, value: float, sign: str = "") -> str:
    """BERTScore and COMET are at most 1, and the others go up to about 100."""
    return f"{value:{sign}.{4 if metric in ('bertscore', 'comet') else 1}f}"


class EvaluationOptions(BertScoreOptions, DecodingOptions):
    metric: Annotated[Names, Metavar("NAME")] = Field(
        [], description=f"Any of {', '.join(TITLES)}. By default bleu and chrf, and comet with --comet."
    )
    lowercase: bool = Field(False, description="Ignore case in BLEU, chrF and TER.")
    half_width: bool = Field(False, description="For Chinese: turn full-width forms into ASCII before those three.")
    tokenize: Literal["auto", "13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none"] = Field(
        "auto", description="BLEU's tokeniser. auto goes by the target language."
    )
    comet: Annotated[str, Metavar("PROGRAM")] | None = Field(
        None, description="The path of comet-score or pymarian-eval on the executors."
    )
    comet_model: Annotated[str, Metavar("NAME")] | None = Field(None, description="By default, wmt22-comet-da.")

    @field_validator("metric")
    @classmethod
    def _are_known(cls, names: list[str]) -> list[str]:
        for name in {name.lower() for name in names} - set(TITLES):
            raise ValueError(f"there is no metric {name}. {suggestion(name, TITLES).rstrip('.?')}")
        return list(dict.fromkeys(name.lower() for name in names))

    @model_validator(mode="after")
    def _names_its_program(self) -> Self:
        if ("comet" in self.metric or self.comet or self.comet_model) and (
            PurePath(self.comet or "").name not in ("comet-score", "pymarian-eval")
        ):
            raise ValueError("COMET needs --comet, with the path of comet-score or pymarian-eval")
        if (self.bertscore_model or self.bertscore_layer) and "bertscore" not in self.metric:
            raise ValueError("--bertscore-model and --bertscore-layer go with --metric bertscore")
        return self

    @property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys((self.metric or ["bleu", "chrf"]) + ["comet"] * bool(self.comet)))

    def check_metrics(self, language: str) -> None:
        from bitextlake.methods.metrics.surface import check_tokeniser
        from bitextlake.methods.models.conversion import check_available

        if "bleu" in self.metric_names:
            check_tokeniser(self._tokeniser(language))
        if "bertscore" in self.metric_names:
            check_available(*self.bert_for(language))

    def make_metric(self, name: str, language: str, references: int) -> "Metric":
        from bitextlake.methods.metrics.surface import Surface, tokeniser_for

        if name in ("bleu", "chrf", "ter"):
            half_width = self.half_width and tokeniser_for(language) == "zh"
            return Surface(name, self._tokeniser(language), references, self.lowercase, half_width)

        from bitextlake.methods.metrics.bertscore import BertScore
        from bitextlake.methods.metrics.comet import Comet
        from bitextlake.methods.models.devices import Placement

        if name == "comet":
            return Comet(str(self.comet), self.comet_model, Placement.chosen(self))
        return BertScore(*self.bert_for(language), Placement.chosen(self), references)

    def _tokeniser(self, language: str) -> str:
        from bitextlake.methods.metrics.surface import tokeniser_for

        return tokeniser_for(language) if self.tokenize == "auto" else self.tokenize
