"""`bitextlake experiment`"""

from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.scoring.buckets.options import EdgeOptions
from bitextlake.translation.experiments.options import ExperimentOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake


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

    def preflight(self, lake: "Lake") -> None:
        self.check_trainer()
        for direction in self.langs:
            self.check_metrics(direction.target)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import printable
        from bitextlake.translation.experiments.run import ExperimentRun
        from bitextlake.translation.experiments.tables import experiment_advice, experiment_grids

        self.preflight(runner.store)
        run = ExperimentRun(runner.store, self, self.lake)
        run.check()
        if self.design == "staggered":
            self._make_buckets(runner)
        counts, state = run.run(), runner.store.state
        advice = ["\n".join(map(printable, lines)) for lines in experiment_advice(state, self.title)]
        return Outcome(
            "\n\n".join([*map(str, experiment_grids(state, self.title)), *advice]), counts, not any(counts.values())
        )

    def _make_buckets(self, runner: "Runner") -> None:
        """Those that `bucket` has made stay, unless the options ask for edges."""
        from bitextlake.translation.experiments.enrichment import extra_corpora, scorer_of

        lake, edges = runner.store, self.given(EdgeOptions)
        for direction in self.langs:
            for corpus in extra_corpora(lake, self, direction):
                scorer = scorer_of(lake, self, corpus)
                if edges or not (held := lake.state.get("buckets", (*corpus.key, scorer))) or held.stale:
                    options = {"lake": self.lake, "langs": direction, "corpus": corpus.name, "scorer": scorer}
                    runner.run(build("bucket", options | edges))


if __name__ == "__main__":
    submit(Experiment)
