"""`bitextlake testset import`"""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, Encoding, Langs, Paths, Positional
from bitextlake.corpus.tables import TESTSETS
from bitextlake.curation.ingest.options import TableFormat

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner


class TestsetImport(Job):
    """Take back the translations of a built set, check them, and register it for `evaluate`.

    Files that each translate every line are as many references. Otherwise they are
    put together as one.
    """

    name = "testset import"
    reads = ("candidates",)
    writes = ("testsets",)

    files: Annotated[Paths, Positional] = Field(min_length=1, description="The translators' files.")
    testset: CorpusName = Field(description="The name of the set.")
    langs: Langs | None = Field(None, description="Its direction, if it was built for several.")
    check: bool = Field(True, description="Refuse copies of the source, another language, and lines that have slipped.")
    format: TableFormat | None = Field(None, description="The format of a table, where the name does not tell it.")
    encoding: Encoding | None = Field(None, description="The encoding of text that is not Unicode.")
    update: bool = Field(False, description="Put these translations in place of the same lines of the first reference.")
    replace: bool = Field(False, description="Replace a test set of that name from other files.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.languages import Direction
        from bitextlake.corpus.corpora import Corpus
        from bitextlake.corpus.files.finding import data_files
        from bitextlake.corpus.tables import Source
        from bitextlake.corpus.testsets import Test
        from bitextlake.curation.ingest.plan import record
        from bitextlake.curation.ingest.testsets import testset_slice
        from bitextlake.lake.lake import Change
        from bitextlake.testsets.handover import lines_of, read_returned
        from bitextlake.testsets.returns import check_translations, references_from
        from bitextlake.testsets.summary import find_built

        lake, built = runner.store, find_built(runner.store, self.testset, self.langs)
        before, direction = lake.state.get("testsets", built.key[:2]), Direction.parse(built.key[2])
        if (
            before
            and not self.replace
            and (before.details.get("chosen_by") is None or before.details["direction"] != built.key[2])
        ):
            raise UserError(f"The lake holds another {built.key[0]} test set named {self.testset}. Give --replace.")
        files = [file for file in data_files(self.files, self.encoding) if not file.name.endswith(".meta.jsonl")]
        earlier = {file.path for source in Corpus.of(before).sources for file in source.files} if before else set()
        if self.update and not before:
            raise UserError(f"--update changes an imported set, and {self.testset} has not been imported yet.")
        if not (self.replace or self.update) and (dropped := earlier - {file.location.path for file in files}):
            raise UserError(f"{self.testset} was imported from {min(dropped)}. Give that file too, or --replace.")
        returned = [list(read_returned(file, direction, built.details["size"], self.format)) for file in files]
        sources = [line["text"] for line in lines_of(lake, built)]
        held = Test(lake.one(TESTSETS, before.key), direction).texts(lake) if before and self.update else (sources, [])
        if held[0] != sources:
            raise UserError(f"{self.testset} was drawn anew since it was imported, so --update does not apply.")
        references = references_from(returned or [[]], sources, list(map(list, zip(*held[1], strict=True))))
        for texts in references if self.check else []:
            check_translations(sources, texts, direction.target)

        lines = enumerate(zip(sources, *references, strict=True), 1)
        rows = [built.columns | {"line": line, "src": source, "references": texts} for line, (source, *texts) in lines]
        origins = [record(file, file.name, file.digest) for file in files]
        groups = [[origin] for origin in origins] if len(references) > 1 else [origins]
        if before and self.update:
            paths, (first, *others) = {origin.path for origin in origins}, Corpus.of(before).sources
            groups = [[*(file for file in first.files if file.path not in paths), *origins], *(s.files for s in others)]
        inputs = [
            Source(ordinal=at, files=group, settings={"made_by": "import"}, lines=0 if at else len(rows))
            for at, group in enumerate(groups)
        ]
        made = testset_slice(rows, inputs, {"chosen_by": built.details["chosen_by"]})
        skipped = lake.state.holds(made)
        lake.commit([Change("testsets", [made], None if skipped else lake.stage_rows("testsets", rows))])
        summary = f"{self.testset} ({direction}): a test set of {len(rows):,} lines, with {len(references)} reference"
        return Outcome(summary + "s" * (len(references) > 1) + ".", {"lines": len(rows)}, skipped)


if __name__ == "__main__":
    submit(TestsetImport)
