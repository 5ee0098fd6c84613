"""`bitextlake check`"""

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.job import Outcome
from bitextlake.base.display import table
from bitextlake.base.progress import note
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.corpora import all_corpora
from bitextlake.corpus.tables import FAILURES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.curation.checking import Decide, Measure, text_rules
from bitextlake.lake.runner import Runner
from bitextlake.lake.view import LakeView
from bitextlake.methods.lid.choice import identifier_named, unknown_languages


class Check(CheckOptions, CuratingJob):
    """Measure every pair's languages, lengths and content, and apply the rules.

    Measurements are stored. Moving a threshold or changing the rules decides again
    without measuring again.
    """

    name = "check"
    reads = ("pairs",)
    writes = ("checks", "failures")

    def curation_steps(self) -> list[CurationStep]:
        flags = self.as_flags(CheckOptions)
        return [self.step(FAILURES, lambda facts: facts.flags == flags)]

    def preflight(self, lake: LakeView) -> None:
        text_rules(self)
        identifier = identifier_named(self.lid_model)
        held = [corpus.lang_pair for corpus in all_corpora(lake) if corpus.name in self.corpus or not self.corpus]
        for code in unknown_languages(identifier, [self.lang_pair] if self.lang_pair else held):
            note(f"{identifier.name} does not know {code}, so no pair is dropped for that side's language.")

    def run(self, runner: Runner) -> Outcome:
        corpora = self.corpora(runner.lake)
        runner.make(measure := Measure(corpora, self))
        decided = runner.make(Decide(corpora, self))

        parts, counts = [], {"measured": measure.measured, "failed": 0}
        for corpus in corpora:
            found = runner.lake.one(FAILURES, corpus.key).facts
            rows: list[list[object]] = [
                [rule, count, 100 * count / corpus.pairs, found.alone[rule]] for rule, count in found.caught.items()
            ]
            rows.append(["any rule", found.failed, 100 * found.failed / corpus.pairs, None])
            parts.append(table([str(corpus), "caught", "%", "by this rule alone"], rows))
            counts["failed"] += found.failed
        return Outcome("\n\n".join(parts), counts, skipped=not decided)


if __name__ == "__main__":
    submit(Check)
