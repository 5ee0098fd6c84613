"""The options of `experiment`."""

from typing import Literal

from pydantic import Field

from bitextlake.evaluation.options import EvaluationOptions
from bitextlake.export.options import FilterOptions
from bitextlake.frame.options import CorpusName, CorpusNames, Label, LangsList
from bitextlake.training.options import PAIRS_HELP, Pairs, TrainerOptions


class ExperimentOptions(EvaluationOptions, TrainerOptions, FilterOptions):
    langs: LangsList = Field(min_length=1, description="The direction to train in.")
    testset: CorpusName = Field(description="The registered test set that the systems are scored on.")
    design: Literal["compare"] = Field(
        "compare", description="compare: each corpus at full size, and cut to the size of a reference corpus."
    )
    experiment: Label | None = Field(None, description="A name for the experiment. By default, that of its design.")
    corpus: CorpusNames = Field([], description="The corpora. By default all.")
    reference: CorpusName | None = Field(None, description="The corpus to compare with. By default, the smallest.")
    pairs: Pairs = Field("released", description=PAIRS_HELP)
    seeds: int = Field(1, ge=1, le=20, description="Train each cell with this many seeds, and average the scores.")
    seed: int = Field(0, ge=0, lt=2**62, description="The first seed.")

    @property
    def title(self) -> str:
        return self.experiment or self.design
