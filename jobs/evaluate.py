"""`bitextlake evaluate`"""

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import CorpusNames
from bitextlake.base.progress import note
from bitextlake.corpus.testsets import find_tests
from bitextlake.lake import LakeView, Runner
from bitextlake.translation.evaluation.lineup import LineupOptions, lineup_of
from bitextlake.translation.evaluation.results import pivot_grid, scores_grid
from bitextlake.translation.evaluation.run import evaluate
from bitextlake.translation.evaluation.seen import FindSeenLines
from bitextlake.translation.experiments.summary import stale_experiments


class Evaluate(LineupOptions, Job):
    """Translate a test set with some systems, and score and compare them.

    Without --system or --hypotheses, it scores the translations that the lake holds.
    A killed run keeps the translations that it has finished.
    """

    name = "evaluate"
    reads = ("testsets", "test_segments", "systems", "training_pairs", "pairs")
    writes = ("translations", "segment_scores", "metrics", "comparisons", "seen_lines")

    trained_on: CorpusNames = Field([], description="Corpora that the outside systems saw, to report the overlap with.")

    def preflight(self, lake: LakeView) -> None:
        for direction in self.langs:
            self.check_metrics(direction.target)

    def run(self, runner: Runner) -> Outcome:
        lake = runner.reader
        lineup = lineup_of(lake, find_tests(lake, self.testset, self.langs), self)
        find_seen_lines = FindSeenLines(lake, lineup, self.trained_on)
        for test in lineup:
            self.check_metrics(test.direction.target)
        counts = evaluate(runner, lineup, self)
        seen = runner.make(find_seen_lines)

        for line in stale_experiments(lake):
            note(line)
        grids = [
            scores_grid(lake, test.key, list(systems), self.metric_names, self.baseline or next(iter(systems)))
            for test, systems in lineup.items()
        ]
        if (pivot := next(iter(lineup)).registered.facts.pivot) and len(lineup) > 2:
            tests = [test.key for test in lineup]
            grids += [pivot_grid(lake, self.testset, pivot, tests, name) for name in self.metric_names]
        return Outcome("\n\n".join(map(str, grids)), dict(counts), skipped=not (counts or seen))


if __name__ == "__main__":
    submit(Evaluate)
