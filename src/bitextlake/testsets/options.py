"""The options of the `testset` commands, and those that they share with `difficulty`."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.base.options import (
    CorpusName,
    Encoding,
    Langs,
    LangsList,
    Metavar,
    Options,
    Paths,
    PathText,
    Positional,
    comma_separated,
)
from bitextlake.curation.ingest.options import ColumnName, PoolOptions, TableFormat
from bitextlake.methods.metrics.metric import MetricName, all_metrics
from bitextlake.methods.models.options import BertScoreOptions, DecodingOptions

DEFAULT_MODEL = "facebook/m2m100_418M"
MOST_CANDIDATES = 50_000

SystemName = Annotated[str, Metavar("NAME")]

# Chinese is the paper's. The others are about as many words.
_MAX_LENGTHS = {"zh": 60, "yue": 60, "ja": 90, "ko": 100}


class RoundTripOptions(BertScoreOptions, DecodingOptions):
    langs: LangsList = Field(min_length=1, description="The language of the sentences, and one to translate into.")
    model: SystemName | None = Field(None, description=f"A model for both ways. By default, {DEFAULT_MODEL}.")
    forward: SystemName | None = Field(None, description="A system or model for the way there.")
    backward: SystemName | None = Field(None, description="One for the way back.")

    @model_validator(mode="after")
    def _names_both_ways(self) -> Self:
        if len({direction.source for direction in self.langs}) > 1:
            raise ValueError("every --langs must start with the language of the sentences")
        if bool(self.forward) != bool(self.backward) or (self.model and self.forward):
            raise ValueError("give either --model, or --forward and --backward")
        return self

    @property
    def language(self) -> str:
        return self.langs[0].source

    @property
    def systems(self) -> tuple[str, str]:
        return self.forward or self.model or DEFAULT_MODEL, self.backward or self.model or DEFAULT_MODEL


class DrawOptions(Options):
    size: int = Field(2500, ge=1, le=10_000, description="The number of sentences in the set.")
    hardest: float = Field(20, gt=0, le=100, description="The percentage of the drawn sentences to keep.")
    shared: bool = Field(False, description="Make one set for all target languages, by the mean difficulty.")
    max_length: int | None = Field(
        None, ge=10, le=2000, description="The most characters. By default 60 for Chinese, and 200 for most others."
    )
    mean_length: float | None = Field(
        None, gt=0, description="The mean length to aim at. By default 30 for Chinese, and else that of the pool."
    )
    block_list: Paths = Field(
        [], description="A file of words and phrases, one on each line, that rule a sentence out."
    )
    fuzzy: bool = Field(True, description="Screen out fuzzy duplicates, as well as exact and near ones.")
    parser: Annotated[str, Metavar("MODEL")] | None = Field(
        None, description="A spaCy model's name or folder, or none. By default, an installed one for the language."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="The seed of the draw.")

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if self.size * 100 / self.hardest > MOST_CANDIDATES:
            raise ValueError(f"--size and --hardest call for over {MOST_CANDIDATES:,} candidates, which is the limit")
        return self


class TestsetOptions(RoundTripOptions, DrawOptions, PoolOptions):
    testset: CorpusName = Field(description="A name for the set.")
    corpus: CorpusName | None = Field(None, description="The name of the pool. By default, that of the set.")
    redraw: bool = Field(False, description="Draw a set anew although it was exported to translators.")
    beside: CorpusName | None = Field(None, description="A registered test set to plot it beside, as well as the pool.")

    @property
    def longest(self) -> int:
        return self.max_length or _MAX_LENGTHS.get(self.language, 200)

    @property
    def aimed_length(self) -> float | None:
        return self.mean_length or (30 if self.language == "zh" else None)


class ImportOptions(Options):
    files: Annotated[Paths, Positional] = Field(min_length=1, description="The translators' files.")
    testset: CorpusName = Field(description="The name of the set.")
    langs: Langs | None = Field(None, description="Its direction, if it was built for several.")
    check: bool = Field(True, description="Refuse copies of the source, another language, and lines that have slipped.")
    format: TableFormat | None = Field(None, description="The format of a table, where the name does not tell it.")
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode.")
    update: bool = Field(False, description="Put these translations in place of the same lines of the first reference.")
    replace: bool = Field(False, description="Replace a test set of that name from other files.")


class ValidationOptions(Options):
    langs: Langs = Field(description="The direction of the systems.")
    testset: CorpusName = Field(description="The registered test set.")
    human: PathText = Field(
        description="A table of MQM or DA scores, with the columns system, line (from 1) and score."
    )
    metric: MetricName = Field("bleu", description=f"The metric that ranks: {', '.join(all_metrics())}.")
    lower_is_better: bool = Field(False, description="The human scores are penalties.")
    percent: Annotated[list[Annotated[float, Field(gt=0, le=100)]], BeforeValidator(comma_separated), Metavar("X")] = (
        Field([], description="The shares to try. By default 10 to 100, in tens.")
    )
    subsets: int = Field(1000, ge=10, le=100_000, description="Random subsets of each size.")
    seed: int = Field(0, ge=0, lt=2**32, description="Their seed.")
    system_col: ColumnName | None = Field(None, description="The column of the system: its name, or its number from 1.")
    line_col: ColumnName | None = Field(None, description="That of the line.")
    score_col: ColumnName | None = Field(None, description="That of the score.")
    format: TableFormat | None = Field(None, description="The format, where the name does not tell it.")
