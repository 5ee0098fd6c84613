"""`bitextlake experiment`"""

from typing import TYPE_CHECKING

from bitextlake.experiments.options import ExperimentOptions
from bitextlake.frame.job import Job, Outcome

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Experiment(ExperimentOptions, Job):
    """Train and score a system on each of a grid of training sets.

    Systems train side by side where there is room. Those that are done are skipped,
    and those that were killed resume.
    """

    name = "experiment"
    reads = ("pairs", "checks", "verdicts", "scores", "testsets")
    writes = ("systems", "training_pairs", "translations", "segment_scores", "metrics", "comparisons", "experiments")

    def preflight(self, lake: "Lake") -> None:
        self.check_trainer()
        for direction in self.langs:
            self.check_metrics(direction.target)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.experiments.run import ExperimentRun
        from bitextlake.experiments.tables import experiment_grids

        self.preflight(runner.lake)
        counts = ExperimentRun(runner.lake, self).run()
        summary = "\n\n".join(map(str, experiment_grids(runner.lake.state, self.title)))
        return Outcome(summary, counts, not any(counts.values()))


if __name__ == "__main__":
    Experiment.main()
