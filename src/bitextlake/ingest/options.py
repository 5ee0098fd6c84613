"""The options that say what to read and how, shared by `ingest` and `curate`."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from bitextlake.frame.options import Langs, Options, Paths, PathText, Positional


class InputOptions(Options):
    files: Annotated[Paths, Positional] = Field([], description="TSV files, plain or compressed.")
    langs: Langs = Field(description="The languages of the source and the target, such as en-de.")
    src: PathText | None = Field(None, description="The source side of line-parallel files.")
    tgt: PathText | None = Field(None, description="The target side of line-parallel files.")
    src_col: PositiveInt | None = Field(None, description="The source column, from 1. By default the first.")
    tgt_col: PositiveInt | None = Field(None, description="The target column, from 1. By default the second.")
    score_col: PositiveInt | None = Field(None, description="The column of the publisher's score, from 1.")
    profile: Literal["safe", "tatoeba"] = Field("safe", description="How to normalise the text.")
    append: bool = Field(False, description="Add these files to a corpus that has others.")
    replace: bool = Field(False, description="Make these files the whole corpus, in place of what it holds.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        columns = [self.src_col or 1, self.tgt_col or 2, *filter(None, [self.score_col])]
        if (self.src is None) != (self.tgt is None):
            raise ValueError("line-parallel input needs both --src and --tgt")
        if bool(self.files) == bool(self.src):
            raise ValueError("give either files, or --src and --tgt")
        if self.src and (self.src_col or self.tgt_col or self.score_col):
            raise ValueError("line-parallel files have no columns to choose")
        if len(set(columns)) < len(columns):
            raise ValueError("--src-col, --tgt-col and --score-col must name different columns")
        if self.append and self.replace:
            raise ValueError("give --append or --replace, not both")
        return self
