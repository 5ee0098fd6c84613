"""The options that say what to read and how: pairs, or a pool of sentences."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, PositiveInt, model_validator

from bitextlake.base.languages import Direction
from bitextlake.base.options import Encoding, Langs, Metavar, Options, Paths, PathText, Positional
from bitextlake.fixes.options import FixOptions
from bitextlake.formats.field_reader import table_formats
from bitextlake.formats.reader import readers


def _counts_from_one(column: str) -> str:
    if not column or (column.lstrip("-").isdecimal() and int(column[:20]) < 1):
        raise ValueError("columns count from 1")
    return column


Mode = Literal["same", "append", "replace", "sync"]
ColumnName = Annotated[str, AfterValidator(_counts_from_one), Metavar("COLUMN")]
InputFormat: Any = Literal[*readers(), "text"]
TableFormat: Any = Literal[*table_formats()]
PoolFormat: Any = Literal[*table_formats(), "text"]


def _with_variants(langs: Direction) -> str:
    """So that the variants reach a job to which these options are passed on."""
    source, target = langs.variants
    return f"{source or langs.source},{target or langs.target}" if source or target else str(langs)


class InputOptions(FixOptions):
    files: Annotated[Paths, Positional] = Field([], description="Corpus files, archives, folders or patterns.")
    langs: Annotated[Langs, PlainSerializer(_with_variants)] = Field(
        description="The languages of the source and the target, such as en-de or en-pt-BR."
    )
    mix_variants: bool = Field(False, description="Read all variants of a language, such as en-US and en-GB, as one.")
    src: PathText | None = Field(None, description="The source side of line-parallel files.")
    tgt: PathText | None = Field(None, description="The target side of line-parallel files.")
    src_col: ColumnName | None = Field(None, description="The source column: its name, or its number from 1.")
    tgt_col: ColumnName | None = Field(None, description="The target column.")
    score_col: ColumnName | None = Field(None, description="The column of the publisher's score.")
    header: bool | None = Field(None, description="Whether the first full row names the columns.")
    format: InputFormat | None = Field(None, description="The format, where neither the name nor the content tells it.")
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode, such as cp1252.")
    limit: PositiveInt | None = Field(None, description="Read only this many lines of each input, for a trial.")
    corpus_per_file: bool = Field(False, description="Make each input a corpus of its own, named after it.")
    splits: bool = Field(True, description="Register validation and test files beside a corpus as test sets.")
    append: bool = Field(False, description="Add these files to a corpus that has others.")
    replace: bool = Field(False, description="Make these files the whole corpus, in place of what it holds.")
    sync: bool = Field(False, description="For a landing folder: add new files, and read changed ones again.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        columns = [column for column in (self.src_col, self.tgt_col, self.score_col) if column]
        if (self.src is None) != (self.tgt is None):
            raise ValueError("line-parallel input needs both --src and --tgt")
        if bool(self.files) == bool(self.src):
            raise ValueError("give either files, or --src and --tgt")
        if self.src and (columns or self.header or self.format not in (None, "text")):
            raise ValueError("line-parallel files have no columns, header or format to choose")
        if len(set(columns)) < len(columns):
            raise ValueError("--src-col, --tgt-col and --score-col must name different columns")
        if self.append + self.replace + self.sync > 1:
            raise ValueError("give only one of --append, --replace and --sync")
        return self

    @property
    def variants(self) -> tuple[str, str]:
        return self.langs.variants

    @property
    def mode(self) -> Mode:
        return "append" if self.append else "replace" if self.replace else "sync" if self.sync else "same"


class PoolOptions(Options):
    files: Annotated[Paths, Positional] = Field([], description="A pool: text, TSV, CSV, xlsx, JSON Lines or Parquet.")
    text_col: ColumnName | None = Field(None, description="The column of the sentence: its name, or its number from 1.")
    domain_col: ColumnName | None = Field(None, description="That of its domain, if it is not named domain.")
    topic_col: ColumnName | None = Field(None, description="That of its topic.")
    url_col: ColumnName | None = Field(None, description="That of its URL.")
    date_col: ColumnName | None = Field(None, description="That of its date.")
    domain_per_file: bool = Field(False, description="Take each file's name as the domain of its sentences.")
    format: PoolFormat | None = Field(None, description="The format, where the name does not tell it.")
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode, such as gb18030.")
    replace: bool = Field(False, description="Replace a pool of that name from other files.")
