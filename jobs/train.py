"""`bitextlake train`"""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Label
from bitextlake.translation.training.options import DataOptions, TrainerOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake


class Train(TrainerOptions, DataOptions, Job):
    """Train a translation system on pairs from the lake: a neural one, or a phrase-based one.

    The pairs are chosen as by export, so those that match a test set are left out.
    A killed run resumes from its last checkpoint.
    """

    name = "train"
    reads = ("pairs", "checks", "verdicts", "scores", "testsets", "monolingual", "collections")
    writes = ("systems", "training_pairs")

    system: Label = Field(description="A name for the system.")

    def preflight(self, lake: "Lake") -> None:
        self.check_trainer()

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.translation.systems import folder_of
        from bitextlake.translation.training.data import TrainingData
        from bitextlake.translation.training.kinds import KINDS

        self.check_trainer()
        data, kind = TrainingData(runner.store, DataOptions(**self.given(DataOptions))), KINDS[self.kind]
        training = kind.training(runner.store, self.system, data, self)
        skipped = not kind.train([training], self)
        made = runner.store.state.slices[training.made.name]
        found, corpora = made.details, ", ".join(made.details["corpora"])
        lines = [
            f"{self.system} ({self.langs}): {found['pairs']:,} pairs of {corpora} ({found['selection']}).",
            f"Left out for matching a test set: {found['test_matches']:,}.",
            *(_neural_lines(found) if self.kind == "neural" else _phrase_lines(found)),
            f"Training took {found['seconds'] / 60:,.1f} minutes. The model is in {folder_of(runner.store, made)}",
        ]
        counts: dict[str, int] = {name: found[name] for name in ("pairs", "test_matches", "updates") if name in found}
        return Outcome("\n".join(lines), counts, skipped)


def _neural_lines(found: dict[str, Any]) -> list[str]:
    when = f"after epoch {found['best_epoch']} of {found['epochs']}"
    return [f"Its greedy BLEU on {found['dev']} is {found['dev_bleu']:.1f}, {when}."]


def _phrase_lines(found: dict[str, Any]) -> list[str]:
    shares = ", ".join(f"{name} {weight:.0%}" for name, weight in found["lm_weights"].items())
    return [
        f"Its language model ({shares}) has a perplexity of {found['perplexity']:.1f} on {found['dev']}.",
        f"Its BLEU there is {found['dev_bleu']:.1f}, and was {found['history'][0]:.1f} before tuning.",
    ]


if __name__ == "__main__":
    submit(Train)
