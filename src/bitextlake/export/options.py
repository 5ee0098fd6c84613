"""The options of `export`."""

from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from bitextlake.formats.writers import outputs
from bitextlake.frame.options import CorpusNames, Langs, Metavar, Options, PathText

SPLIT_MARK = "{split}"
MAX_HELD_OUT = 100_000
OUT_HELP = (
    "The name sets the format: .tsv, .tmx, .jsonl or .parquet, or {lang} for two line-parallel files. "
    "Add .gz, .bz2, .xz or .zst to compress."
)


class ExportOptions(Options):
    langs: Langs = Field(description="The source and target language, in the order to write them.")
    out: PathText = Field(description=f"Where to write. {OUT_HELP}")
    corpus: CorpusNames = Field(
        [], description="The corpora, the one that keeps a shared pair first. By default all, by name."
    )
    where: Annotated[str, Metavar("CONDITION")] | None = Field(
        None, description="A SQL condition on the columns of pairs and checks."
    )
    sample: PositiveInt | None = Field(None, description="Write a random sample of this many pairs.")
    shuffle: bool = Field(False, description="Write in random order, and not in input order.")
    seed: int = Field(0, ge=0, lt=2**63, description="The seed of the sample, the shuffle and the splits.")
    dev: int = Field(0, ge=0, le=MAX_HELD_OUT, description="Hold out a dev split of this many pairs.")
    test: int = Field(0, ge=0, le=MAX_HELD_OUT, description="Hold out a test split of this many pairs.")
    shards: int | None = Field(None, ge=1, le=99_999, description="Write a folder of this many equal files.")
    cross_dedup: bool = Field(True, description="Leave out pairs that an earlier corpus of the export has.")

    @model_validator(mode="after")
    def _names_a_format(self) -> Self:
        outputs(self.out, self.langs, bool(self.shards))
        if bool(self.held_out) != (SPLIT_MARK in self.out):
            raise ValueError(f"--dev and --test go with {SPLIT_MARK} in --out, as in data/{SPLIT_MARK}.tsv")
        return self

    @property
    def held_out(self) -> dict[str, int]:
        return {split: size for split, size in (("dev", self.dev), ("test", self.test)) if size}
