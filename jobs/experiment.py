"""`bitextlake experiment`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.display import printable
from bitextlake.lake import LakeView, Runner
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.experiments.run import ExperimentRun
from bitextlake.translation.experiments.summary import experiment_advice, experiment_grids


class Experiment(ExperimentOptions, Job):
    """Train and score a system on each of a grid of training sets.

    Those that are done are skipped, and those that were killed resume. The design
    staggered ends with a recommended threshold.
    """

    name = "experiment"
    reads = ("pairs", "checks", "verdicts", "scores", "testsets", "monolingual", "collections", "gold_results")
    writes = (
        *("buckets", "systems", "training_pairs", "translations", "segment_scores"),
        *("metrics", "comparisons", "experiments", "recommendations"),
    )

    def preflight(self, lake: LakeView) -> None:
        self.check_trainer()
        for direction in self.langs:
            self.check_metrics(direction.target)

    def run(self, runner: Runner) -> Outcome:
        counts = ExperimentRun(runner, self, self.lake).run()
        grids = map(str, experiment_grids(runner.lake, self.title))
        advice = ("\n".join(map(printable, lines)) for lines in experiment_advice(runner.lake, self.title))
        return Outcome("\n\n".join([*grids, *advice]), counts, skipped=not any(counts.values()))


if __name__ == "__main__":
    submit(Experiment)
