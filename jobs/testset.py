"""`bitextlake testset`"""

from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.testsets.options import TestsetOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake


class Testset(TestsetOptions, Job):
    """Choose a varied, hard and unseen test set from a pool of sentences.

    It screens the pool, draws candidates that are even over domains and typical in length,
    frequency and depth, and keeps the hardest. Each --langs gets a set of its own.
    """

    name = "testset"
    reads = ("monolingual", "pairs", "systems", "training_pairs", "testsets")
    writes = ("monolingual", "sentence_measures", "difficulty", "mean_difficulty", "pool_verdicts", "candidates")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.curation.ingest.pool import pool_files
        from bitextlake.testsets.parsing import find_parser

        pool_files(self)
        find_parser(self.language, self.parser)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.state import slice_name
        from bitextlake.testsets.build import Build
        from bitextlake.testsets.summary import goals_grid, steps_grid

        build = Build(runner.store, self)
        skipped = not build.run()
        sets = [runner.store.state.slices[slice_name("candidates", key)] for key in build.keys]
        unmet = sum(not met for made in sets for *_, met in made.details["checks"])
        summary = "\n\n".join(str(grid(made)) for made in sets for grid in (steps_grid, goals_grid))
        return Outcome(
            summary, {"sentences": sum(made.details["size"] for made in sets), "unmet_goals": unmet}, skipped
        )


if __name__ == "__main__":
    submit(Testset)
