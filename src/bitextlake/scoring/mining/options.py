"""The options of `mine`."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, model_validator

from bitextlake.base.options import CorpusName, Encoding, Langs, Metavar, Paths, PathText
from bitextlake.methods.models.options import ModelOptions
from bitextlake.scoring.scorers.lexacc import LEXICON_HELP, LexiconName

Collection = Annotated[PathText, Metavar("PATH")]
FieldName = Annotated[str, Metavar("NAME")]
Side = TypeVar("Side")


class MiningOptions(ModelOptions):
    langs: Langs = Field(description="The languages of --src and --tgt.")
    corpus: CorpusName = Field(description="The name of the corpus to make.")
    src: Collection | None = Field(
        None, description="The source documents: a text file, a folder, a list of paths, JSON Lines or Parquet."
    )
    tgt: Collection | None = Field(None, description="The target documents.")
    alignment: PathText | None = Field(
        None, description="Search only these pairs of documents: lines of two ids or paths, separated by a tab."
    )
    one_per_line: bool = Field(False, description="Each line is one sentence, and is not split.")
    text_field: FieldName = Field("text", description="The field of JSON Lines or Parquet that holds the text.")
    id_field: FieldName | None = Field(
        None, description="The field that names a document. By default id, doc_id or url."
    )
    encoding: Encoding | None = Field(
        None, description="The encoding of documents that are not Unicode, such as cp1252."
    )
    lexicon: LexiconName | None = Field(None, description=LEXICON_HELP)
    rescore: Annotated[Literal["labse"], Metavar("labse")] | None = Field(
        None, description="Rank the candidates by a sentence encoder."
    )
    candidates: int | None = Field(
        None, ge=1, le=1000, description="How many to retrieve for each sentence. By default 8, or 24 with --rescore."
    )
    min_score: float = Field(0.1, gt=0, le=1, description="The least margin to keep.")
    repeats: int = Field(1, ge=1, le=10, description="How many pairs a sentence may be in.")
    gold: Paths = Field([], description="The pairs that should be found: a corpus file, or a file for each side.")
    replace: bool = Field(False, description="Replace a corpus of that name that was not mined.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.src) != bool(self.tgt) or not (self.src or self.alignment):
            raise ValueError("give --src and --tgt, or an --alignment of paths")
        if len(self.gold) > 2:
            raise ValueError("--gold takes one file of pairs, or one file for each side")
        if not self.rescore and self.as_flags(ModelOptions):
            raise ValueError("--model, --device and --precision go with --rescore")
        return self

    def as_stored(self, sides: Sequence[Side]) -> Sequence[Side]:
        """From the order of --langs to that in which the lake stores the languages."""
        return sides[::-1] if self.langs.flipped else sides

    @property
    def wanted(self) -> int:
        return self.candidates or (24 if self.rescore else 8)
