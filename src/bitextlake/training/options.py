"""The options that say what a system is trained on and how, shared by `train` and `experiment`."""

import re
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator

from bitextlake.export.options import FilterOptions, SelectionOptions
from bitextlake.frame.options import CorpusName, Metavar, Texts
from bitextlake.models.options import DeviceOptions

Pairs = Literal["kept", "released"]
PAIRS_HELP = (
    "kept: those that passed the checks and deduplication. released: all, with the tatoeba normalisation and without "
    "exact and near duplicates."
)
_OURS = {"model", "train-sets", "vocabs", "after", "after-epochs", "after-batches", "devices", "cpu-threads", "seed"}


class DataOptions(SelectionOptions):
    pairs: Pairs = Field("kept", description=PAIRS_HELP)

    @property
    def description(self) -> str:
        filters = self.as_flags(FilterOptions).replace(" =", " ")
        return ("kept pairs" if self.pairs == "kept" else "as released") + (filters and f", {filters}")


class TrainerOptions(DeviceOptions):
    dev: CorpusName = Field(description="The registered test set whose BLEU decides when to stop.")
    preset: Literal["paper", "tiny"] = Field("paper", description="paper needs a GPU, and tiny minutes on a CPU.")
    epochs: int | None = Field(None, ge=1, le=1000, description="The most epochs, in place of the preset's limits.")
    pieces: int | None = Field(None, ge=300, le=500_000, description="The size of the vocabulary, likewise.")
    marian: Annotated[Texts, Metavar("OPTION=VALUE")] = Field(
        [], description="Set an option of Marian, as in dim-emb=256."
    )
    threads: PositiveInt | None = Field(
        None, description="CPU threads for a system. By default spark.task.cpus, or locally a share of the cores."
    )

    @field_validator("marian")
    @classmethod
    def _are_assignments(cls, settings: list[str]) -> list[str]:
        for setting in settings:
            if not re.match(r"[a-z][a-z0-9-]*=", setting):
                raise ValueError(f"{setting!r} is not of the form OPTION=VALUE")
            if (name := setting.partition("=")[0]) in _OURS or name.startswith("valid-"):
                raise ValueError(f"{name} is set by bitextlake")
        return settings

    def check_trainer(self) -> None:
        from bitextlake.errors import require

        require("train", "pymarian", "ctranslate2", "sentencepiece")
