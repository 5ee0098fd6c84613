"""`bitextlake check`"""

from collections.abc import Sequence

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.job import Outcome
from bitextlake.base.progress import note
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.tables import FAILURES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.corpus.verdicts import failed_checks
from bitextlake.curation.checking import Decide, Measure, text_rules
from bitextlake.curation.summary import check_summary
from bitextlake.lake import LakeView, Runner
from bitextlake.lake.state import Settings
from bitextlake.methods.lid.choice import identifier_named, unknown_languages


class Check(CheckOptions, CuratingJob):
    """Measure every pair's languages, lengths and content, and apply the rules.

    Measurements are stored. Moving a threshold or changing the rules decides again
    without measuring again.
    """

    name = "check"
    reads = ("pairs",)
    writes = ("checks", "failures")
    remembers = tuple(CheckOptions.model_fields)

    def reconciled(self, settings: Settings) -> Settings:
        """A rule that is now enabled is no longer skipped, and the other way round."""
        taken_back = {"skip": self.enable, "enable": self.skip}
        return {
            name: [item for item in value if item not in taken_back.get(name, ())] if isinstance(value, list) else value
            for name, value in settings.items()
        }

    def curation_steps(self) -> list[CurationStep]:
        flags = self.as_flags(CheckOptions)
        return [self.step(FAILURES, lambda facts: facts.flags == flags)]

    def preflight(self, lake: LakeView) -> None:
        text_rules(self)
        identifier = identifier_named(self.lid_model)
        held = list(dict.fromkeys(key.lang_pair for key in self.corpus_keys(lake)))
        for code in unknown_languages(identifier, [self.lang_pair] if self.lang_pair else held):
            note(f"{identifier.name} does not know {code}, so no pair is dropped for that side's language.")

    def run(self, runner: Runner) -> Outcome:
        corpora = self.corpora(runner.lake)
        runner.make(measure := Measure(corpora, self))
        decided = runner.make(Decide(corpora, self))
        counts = {"measured": measure.measured, "failed": sum(failed_checks(runner.lake, each) for each in corpora)}
        return Outcome(self.sum_up(runner.lake), counts, skipped=not decided)

    def sum_up(self, lake: LakeView, outcomes: Sequence[Outcome] = ()) -> str:
        return check_summary(lake, self.corpora(lake))


if __name__ == "__main__":
    submit(Check)
