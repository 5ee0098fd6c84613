"""The options that name an audit, and those that decide its sample and its imports."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.base.options import (
    CorpusName,
    Encoding,
    Label,
    Langs,
    Metavar,
    Options,
    Paths,
    Positional,
    Scope,
    ScorerName,
    comma_separated,
)
from bitextlake.curation.ingest.options import ColumnName, TableFormat

SCHEME_HELP = "paper, cceval, paracrawl, or a YAML file of your own."


class AuditScope(Options):
    audit: Label | None = Field(None, description="The audit's name. It may be left out if there is only one.")
    langs: Langs | None = Field(None, description="Only this language pair, in either direction.")

    @property
    def lang_pair(self) -> str | None:
        return self.langs.lang_pair if self.langs else None


class SampleOptions(Scope):
    audit: Label | None = Field(None, description="A name for the audit. By default, that of its scheme.")
    scheme: Annotated[str, Metavar("NAME")] | None = Field(
        None, description=f"{SCHEME_HELP} By default paper, or cceval for a test set."
    )
    size: int | None = Field(
        None, ge=1, le=20_000, description="Pairs of each corpus. By default 200, or a whole test set."
    )
    annotator: Annotated[list[Label], BeforeValidator(comma_separated), Metavar("NAME")] = Field(
        [], max_length=50, description="Those of each language pair. By default two, named first and second."
    )
    shared: int = Field(200, ge=0, description="Pairs of each language pair that every annotator gets.")
    pairs: Literal["released", "kept"] = Field(
        "released", description="Sample all of a corpus's pairs, or the kept ones."
    )
    testset: CorpusName | None = Field(None, description="Audit this test set's translations, and not corpora.")
    stratify: ScorerName | None = Field(None, description="Take as many from each bucket of this scorer.")
    strata: int | None = Field(
        None, ge=2, le=50, description="Use so many quantiles. By default the stored buckets, or 5."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="With the audit's name, the seed of the sample.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.testset and (self.corpus or self.stratify or self.pairs == "kept"):
            raise ValueError("--testset does not go with --corpus, --stratify or --pairs")
        if self.strata and not self.stratify:
            raise ValueError("--strata goes with --stratify")
        if len({name.casefold() for name in self.annotator}) < len(self.annotator):
            raise ValueError("two annotators' names differ only in case")
        return self

    @property
    def scheme_name(self) -> str:
        return self.scheme or ("cceval" if self.testset else "paper")


class ImportOptions(AuditScope):
    files: Annotated[Paths, Positional] = Field(
        min_length=1, description="Spreadsheets, KEOPS's exports, or labelled pairs."
    )
    annotator: Label | None = Field(None, description="Whose labels they are. By default, the one in the file's name.")
    corpus: CorpusName | None = Field(None, description="The corpus that labelled pairs are a random sample of.")
    scheme: Annotated[str, Metavar("NAME")] | None = Field(None, description=f"With --corpus: {SCHEME_HELP}")
    label_col: ColumnName | None = Field(None, description="The column of the label: its name, or its number from 1.")
    src_col: ColumnName | None = Field(None, description="With --corpus: the source column.")
    tgt_col: ColumnName | None = Field(None, description="With --corpus: the target column.")
    score_col: ColumnName | None = Field(None, description="With --corpus: the column of the publisher's score.")
    header: bool | None = Field(None, description="With --corpus: whether the first full row names the columns.")
    format: TableFormat | None = Field(None, description="The format, where the name does not tell it.")
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode, such as cp1252.")
    replace: bool = Field(False, description="Let these labels replace others that the annotator gave in a file.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.corpus and not (self.scheme and self.annotator):
            raise ValueError("--corpus needs --scheme and --annotator")
        has_layout = self.src_col or self.tgt_col or self.score_col or self.header is not None
        if not self.corpus and (self.scheme or has_layout):
            raise ValueError("--scheme, --header and the columns of the pair go with --corpus")
        return self
