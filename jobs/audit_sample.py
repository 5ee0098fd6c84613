"""`bitextlake audit sample`"""

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.audits import Audit
from bitextlake.audit.options import SampleOptions
from bitextlake.audit.sampling import DrawSample
from bitextlake.audit.scheme import load_scheme
from bitextlake.audit.tables import AUDIT_ITEMS
from bitextlake.base.display import table
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import refuse_changed_inputs, select_corpora, select_testsets
from bitextlake.corpus.unfinished import refuse_unfinished
from bitextlake.lake import LakeView, Runner


class AuditSample(SampleOptions, Job):
    """Draw a blind sample of pairs for people to label.

    Each annotator gets an even part of every corpus, shuffled, and some pairs go to all
    of them to measure agreement. A sample that anyone has begun on is never drawn again.
    """

    name = "audit sample"
    reads = ("pairs", "verdicts", "scores", "buckets", "testsets")
    writes = ("audit_items",)

    def preflight(self, lake: LakeView) -> None:
        load_scheme(self.scheme_name)

    def run(self, runner: Runner) -> Outcome:
        lake, rows, items = runner.lake, list[list[object]](), 0
        if self.testset:
            corpora = select_testsets(lake, self.testset, self.lang_pair)
        else:
            corpora = select_corpora(lake, self.lang_pair, self.corpus)
        refuse_changed_inputs(corpora)
        refuse_unfinished(lake.state, [] if self.testset else corpora)
        drawn = runner.make(step := DrawSample(corpora, self))

        for target in step.plan(lake):
            audit = Audit.of(lake.one(AUDIT_ITEMS, target.key))
            if audit.fingerprint != target.fingerprint:
                note(f"The lake has changed since {audit} was handed out. The sample stays as it is.")
            rows += [[audit.lang_pair, audit.facts.items, *share] for share in audit.facts.annotators.items()]
            items += audit.facts.items
        advice = f"Hand them out with `audit serve` or `audit export`, with --audit {step.name}."
        summary = table(["languages", "sampled", "annotator", "to label"], rows)
        return Outcome(f"{summary}\n{advice}", {"items": items}, not drawn)


if __name__ == "__main__":
    submit(AuditSample)
