"""`bitextlake train`"""

from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import Label
from bitextlake.training.options import DataOptions, TrainerOptions

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Train(TrainerOptions, DataOptions, Job):
    """Train a translation system with Marian on pairs from the lake.

    The pairs are chosen as by export, so those that match a test set are left out.
    A killed run resumes from its last checkpoint.
    """

    name = "train"
    reads = ("pairs", "checks", "verdicts", "scores", "testsets")
    writes = ("systems", "training_pairs")

    system: Label = Field(description="A name for the system.")

    def preflight(self, lake: "Lake") -> None:
        self.check_trainer()

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.systems import folder_of
        from bitextlake.training.data import TrainingData
        from bitextlake.training.run import Training, train_all

        self.check_trainer()
        data = DataOptions(**self.given(DataOptions))
        training = Training(runner.lake, self.system, TrainingData(runner.lake, data), self)
        skipped = not train_all([training], self)
        made = runner.lake.state.slices[training.made.name]
        found, corpora = made.details, ", ".join(made.details["corpora"])
        lines = [
            f"{self.system} ({self.langs}): {found['pairs']:,} pairs of {corpora} ({found['selection']}).",
            f"Left out for matching a test set: {found['test_matches']:,}.",
            f"Its greedy BLEU on {found['dev']} is {found['dev_bleu']:.1f}, after epoch {found['best_epoch']} of "
            f"{found['epochs']}. Training took {found['seconds'] / 60:,.1f} minutes.",
            f"The model is in {folder_of(runner.lake, made)}",
        ]
        return Outcome("\n".join(lines), {name: found[name] for name in ("pairs", "test_matches", "updates")}, skipped)


if __name__ == "__main__":
    Train.main()
