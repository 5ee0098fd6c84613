"""`bitextlake testset import`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.corpus.tables import TESTSETS
from bitextlake.lake import Runner
from bitextlake.testsets.handover import find_built
from bitextlake.testsets.options import ImportOptions
from bitextlake.testsets.returns import ImportTranslations


class TestsetImport(ImportOptions, Job):
    """Take back the translations of a built set, check them, and register it for `evaluate`.

    Files that each translate every line are as many references. Otherwise they are
    put together as one.
    """

    name = "testset import"
    reads = ("candidates",)
    writes = ("testsets",)

    def run(self, runner: Runner) -> Outcome:
        built = find_built(runner.lake, self.testset, self.langs)
        skipped = not runner.make(step := ImportTranslations(built, self))
        count, size = len(runner.lake.one(TESTSETS, step.key).facts.sources), built.facts.size
        references = f"{count} references" if count > 1 else "1 reference"
        summary = f"{self.testset} ({built.key.direction}): a test set of {size:,} lines, with {references}."
        return Outcome(summary, {"lines": size}, skipped)


if __name__ == "__main__":
    submit(TestsetImport)
