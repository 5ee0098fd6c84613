"""The options of `experiment`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.base.options import CorpusName, CorpusNames, Label, LangsList, Metavar, comma_separated
from bitextlake.corpus.choosing.options import FilterOptions
from bitextlake.scoring.buckets.options import EdgeOptions
from bitextlake.translation.evaluation.options import EvaluationOptions
from bitextlake.translation.training.options import MONO_HELP, PAIRS_HELP, Method, Pairs, TrainerOptions

_ONLY_FOR = {
    ("reference",): ["compare"],
    ("baseline", "method"): ["enrichment", "staggered"],
    ("held_out", "step", "quantiles"): ["staggered"],
    ("min_score", "max_score", "top", "top_tokens"): ["compare", "enrichment"],
}


class ExperimentOptions(EvaluationOptions, TrainerOptions, EdgeOptions, FilterOptions):
    langs: LangsList = Field(min_length=1, description="The direction to train in.")
    testset: CorpusName = Field(description="The registered test set that the systems are scored on.")
    design: Literal["compare", "enrichment", "staggered"] = Field(
        "compare",
        description="compare: each corpus at full size, and cut to the size of a reference corpus. enrichment: a "
        "baseline with each corpus. staggered: a baseline with each bucket of a corpus.",
    )
    experiment: Label | None = Field(None, description="A name for the experiment. By default, that of its design.")
    corpus: CorpusNames = Field([], description="The corpora to compare, or to add. By default all.")
    reference: CorpusName | None = Field(None, description="The corpus to compare with. By default, the smallest.")
    baseline: CorpusNames = Field([], description="The corpora that the others are added to.")
    method: Annotated[list[Method], BeforeValidator(comma_separated), Metavar("METHOD")] = Field(
        [], description="How to add them: concatenation or mixture. By default, both for phrase-based systems."
    )
    mono: CorpusNames = Field([], description=f"{MONO_HELP} A mined corpus that is added brings its own.")
    held_out: CorpusName | None = Field(
        None, description="The test set to choose a threshold on. By default, every other line of --dev."
    )
    pairs: Pairs | None = Field(None, description=f"{PAIRS_HELP} By default, released for compare and otherwise kept.")
    seeds: int = Field(1, ge=1, le=20, description="Train each cell with this many seeds, and average the scores.")
    seed: int = Field(0, ge=0, lt=2**62, description="The first seed.")

    @model_validator(mode="after")
    def _suit_the_design(self) -> Self:
        for names, designs in _ONLY_FOR.items():
            if self.design not in designs and (given := self.model_fields_set.intersection(names)):
                raise ValueError(f"--{min(given).replace('_', '-')} goes with --design {' or '.join(designs)}")
        if self.design != "compare" and not self.baseline:
            raise ValueError(f"--design {self.design} needs --baseline")
        if both := set(self.baseline) & set(self.corpus):
            raise ValueError(f"{both.pop()} is in the baseline, so it cannot be added to it")
        if self.design == "staggered" and self.pairs == "released":
            raise ValueError("buckets hold kept pairs, so --design staggered cannot take --pairs released")
        return self

    @property
    def takes_scorer_alone(self) -> bool:
        return self.design == "staggered"

    @property
    def title(self) -> str:
        return self.experiment or self.design

    @property
    def which_pairs(self) -> Pairs:
        return self.pairs or ("released" if self.design == "compare" else "kept")

    @property
    def methods(self) -> list[Method]:
        return self.method or (["concatenation", "mixture"] if self.kind == "phrase" else ["concatenation"])
