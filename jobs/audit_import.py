"""`bitextlake audit import`"""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.options import SCHEME_HELP, AuditScope
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, Encoding, Label, Metavar, Paths, Positional
from bitextlake.curation.ingest.options import ColumnName, InputOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.base.keys import Key
    from bitextlake.curation.ingest.inputs import Input


class AuditImport(AuditScope, Job):
    """Take in labels: the returned files of a sample or, with --corpus, pairs that were labelled elsewhere.

    Those join the corpus by their text. If there is no such corpus, the file is ingested
    as one. Without --langs, each file's name gives its languages.
    """

    name = "audit import"
    reads = ("audit_items", "pairs")
    writes = ("labels", "audit_items", "pairs", "rejects")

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
    format: Literal["tsv", "csv", "xlsx", "jsonl", "parquet"] | None = Field(
        None, description="The format, where the name does not tell it."
    )
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode, such as cp1252.")
    replace: bool = Field(False, description="Let these labels replace others that the annotator gave in a file.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.corpus and not (self.scheme and self.annotator):
            raise ValueError("--corpus needs --scheme and --annotator")
        if not self.corpus and (
            self.scheme or self.src_col or self.tgt_col or self.score_col or self.header is not None
        ):
            raise ValueError("--scheme, --header and the columns of the pair go with --corpus")
        return self

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import select_audits
        from bitextlake.audit.returned import import_returned
        from bitextlake.base.display import table
        from bitextlake.corpus.files.finding import data_files

        if self.corpus:
            counts, changed = self._labelled(runner)
        else:
            audits, files = (
                select_audits(runner.store, self.audit, self.lang_pair),
                data_files(self.files, self.encoding),
            )
            counts, changed = import_returned(
                runner.store, audits, files, self.annotator, self.label_col, self.format, self.replace
            )
        summary = table(["languages", "audit", "annotator", "labels"], [[*key, count] for key, count in counts.items()])
        return Outcome(
            f"{summary}\nNew or changed: {changed:,}.",
            {"labels": sum(counts.values()), "changed": changed},
            not changed,
        )

    def _labelled(self, runner: "Runner") -> tuple[dict["Key", int], int]:
        from bitextlake.audit.audits import check_scheme, default_name
        from bitextlake.audit.labelled import LabelledImport
        from bitextlake.audit.scheme import load_scheme

        scheme, name, inputs = (
            load_scheme(str(self.scheme)),
            self.audit or default_name(str(self.scheme)),
            self._inputs(),
        )
        check_scheme(runner.store, name, scheme)
        runner.touch([(lang_pair, str(self.corpus)) for lang_pair in inputs])
        return LabelledImport(
            runner.store, name, scheme, str(self.corpus), str(self.annotator), self.label_col or "label"
        ).run(inputs, self.replace)

    def _inputs(self) -> dict[str, list["Input"]]:
        from pydantic import ValidationError

        from bitextlake.corpus.files.finding import data_files
        from bitextlake.curation.ingest.inputs import find_inputs
        from bitextlake.formats.names import named_direction

        paths = defaultdict(list, {self.langs: self.files} if self.langs else {})
        for file in [] if self.langs else data_files(self.files, self.encoding):
            if not (direction := named_direction(file.name)):
                raise UserError(f"The name of {file.name} does not tell its languages. Give --langs.")
            paths[direction] += [file.location.path] * (file.location.path not in paths[direction])
        inputs: dict[str, list[Input]] = defaultdict(list)
        reading = self.model_dump(include={"src_col", "tgt_col", "score_col", "header", "format", "encoding"})
        for direction, files in paths.items():
            try:
                inputs[direction.lang_pair] += find_inputs(
                    InputOptions(files=files, langs=direction, **reading)
                ).sources
            except ValidationError as invalid:
                raise UserError(f"{invalid.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
        return inputs


if __name__ == "__main__":
    submit(AuditImport)
