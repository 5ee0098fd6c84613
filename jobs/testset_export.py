"""`bitextlake testset export`"""

from functools import cache

from pydantic import Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import CorpusName, Langs, Paths
from bitextlake.corpus.files.handouts import hand_out
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from bitextlake.testsets.handover import files_for, find_built, lines_of


class TestsetExport(Job):
    """Write a set that `testset` built, for translators. A file that was edited is never overwritten."""

    name = "testset export"
    reads = ("candidates",)
    recorded = True

    testset: CorpusName = Field(description="The name of the set.")
    out: Paths = Field(min_length=1, description="An .xlsx, .xlf or .txt file. Text gets a .meta.jsonl beside it.")
    langs: Langs | None = Field(None, description="Its direction, if it was built for several.")

    @field_validator("out")
    @classmethod
    def _names_a_format(cls, names: list[str]) -> list[str]:
        if not all(name.lower().endswith((".xlsx", ".xlf", ".xliff", ".txt")) for name in names):
            raise ValueError("the name must end in .xlsx, .xlf, .xliff or .txt")
        return names

    def run(self, runner: Runner) -> Outcome:
        built = find_built(runner.lake, self.testset, self.langs)
        lines = cache(lambda: lines_of(runner.reader, built.key))
        files = {file: write for out in self.out for file, write in files_for(locate(out), built.key, lines).items()}
        skipped, size = not hand_out(runner, built, files), built.facts.size
        return Outcome(f"{size:,} sentences are in {', '.join(map(str, files))}.", {"sentences": size}, skipped)


if __name__ == "__main__":
    submit(TestsetExport)
