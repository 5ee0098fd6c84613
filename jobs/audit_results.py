"""`bitextlake audit results`"""

from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.audits import select_audits
from bitextlake.audit.labels import CollectAnswers, labels_given
from bitextlake.audit.options import AuditScope
from bitextlake.audit.remarks import stored_comments
from bitextlake.audit.results import EstimateResults
from bitextlake.audit.summary import AuditTables
from bitextlake.audit.tables import LABELS
from bitextlake.base.options import Metavar, ScorerName, comma_separated
from bitextlake.lake import Runner


class AuditResults(AuditScope, Job):
    """Estimate from the labels how good each corpus is, and where to cut it.

    It also gives the counts, the annotators' agreement, their flags and comments, and whether corpora differ.
    """

    name = "audit results"
    reads = ("audit_items", "labels", "pairs", "verdicts", "scores", "quality_models")
    writes = ("labels", "audit_results", "audit_agreement", "audit_thresholds", "audit_remarks")

    scorer: Annotated[list[ScorerName], BeforeValidator(comma_separated), Metavar("NAME")] = Field(
        [], description="Print every threshold of these scorers. By default, the lowest good one of each scorer."
    )
    precision: float = Field(0.9, gt=0, le=100, description="The share of good pairs that a threshold must give.")
    seed: int = Field(0, ge=0, description="The seed of the pick between two annotators' labels.")

    @field_validator("precision")
    @classmethod
    def _as_share(cls, value: float) -> float:
        return value / 100 if value > 1 else value

    def run(self, runner: Runner) -> Outcome:
        lake, audits = runner.lake, select_audits(runner.lake, self.audit, self.lang_pair)
        runner.make(CollectAnswers(audits))
        counts = [(a.lang_pair, labels_given(lake, a), sum(a.facts.annotators.values())) for a in audits]
        progress = [f"{pair} has {n:,} of its {wanted:,} labels so far." for pair, n, wanted in counts if n < wanted]
        labels = sum(given for _, given, _ in counts)
        if not labels and not any(each.facts.unanswered for audit in audits for each in lake.all(LABELS, *audit.key)):
            return Outcome("\n".join([*progress, "Hand the pairs out with `audit serve` or `audit export`."]))
        estimated = runner.make(EstimateResults(audits, self.scorer, self.seed, self.precision))

        tables = AuditTables(lake, audits)
        grids = [*tables.grids(), *(map(tables.curve, tables.curves) if self.scorer else [])]
        if (comments := stored_comments(runner.reader, audits)).total:
            grids.append(comments.grid())
        return Outcome("\n\n".join([*map(str, grids), *progress]), {"labels": labels}, not estimated)


if __name__ == "__main__":
    submit(AuditResults)
