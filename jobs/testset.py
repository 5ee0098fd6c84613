"""`bitextlake testset`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.curation.ingest.pool import ReadPool, pool_files
from bitextlake.lake import LakeView, Runner
from bitextlake.testsets.build import DrawSets, MeasureBeside
from bitextlake.testsets.measures import MeasurePool
from bitextlake.testsets.options import TestsetOptions
from bitextlake.testsets.parsing import find_parser
from bitextlake.testsets.summary import goals_grid, steps_grid


class Testset(TestsetOptions, Job):
    """Choose a varied, hard and unseen test set from a pool of sentences.

    It screens the pool, draws candidates that are even over domains and typical in length,
    frequency and depth, and keeps the hardest. Each --langs gets a set of its own.
    """

    name = "testset"
    reads = ("monolingual", "pairs", "systems", "training_pairs", "testsets")
    writes = ("monolingual", "sentence_measures", "difficulty", "mean_difficulty", "pool_verdicts", "candidates")

    def preflight(self, lake: LakeView) -> None:
        pool_files(self)
        find_parser(self.language, self.parser)

    def run(self, runner: Runner) -> Outcome:
        draw = DrawSets(runner.lake, self)
        beside = MeasureBeside(runner.lake, self, draw)
        runner.make(ReadPool(*draw.pool, self))
        if runner.is_due(draw):
            runner.make(MeasurePool(draw.pool, self.longest, draw.parser))
        skipped = not (runner.make(draw) or runner.is_due(beside))
        runner.make(beside)

        sets = draw.sets(runner.lake)
        unmet = sum(not check.is_met for built in sets for check in built.facts.checks)
        summary = "\n\n".join(str(grid(built)) for built in sets for grid in (steps_grid, goals_grid))
        return Outcome(summary, {"sentences": sum(built.facts.size for built in sets), "unmet_goals": unmet}, skipped)


if __name__ == "__main__":
    submit(Testset)
