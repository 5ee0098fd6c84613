"""`bitextlake audit results`"""

from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.options import AuditScope
from bitextlake.base.options import Metavar, ScorerName, comma_separated

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner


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

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import select_audits
        from bitextlake.audit.labels import collect_answers, label_slices, unanswered_remarks
        from bitextlake.audit.remarks import stored_comments
        from bitextlake.audit.results import Results
        from bitextlake.audit.summary import AuditTables

        lake, audits = runner.store, select_audits(runner.store, self.audit, self.lang_pair)
        collect_answers(lake, audits)
        given = {audit.lang_pair: sum(made.details["labels"] for made in label_slices(lake, audit)) for audit in audits}
        wanted = {audit.lang_pair: sum(audit.details["annotators"].values()) for audit in audits}
        parts = [
            f"{pair} has {given[pair]:,} of its {wanted[pair]:,} labels so far."
            for pair in given
            if given[pair] < wanted[pair]
        ]
        if not any(given.values()) and not any(unanswered_remarks(lake, audit) for audit in audits):
            return Outcome("\n".join([*parts, "Hand the pairs out with `audit serve` or `audit export`."]))
        skipped = not Results(lake, audits, self.scorer, self.seed, self.precision).run()
        tables = AuditTables(lake.state, audits)
        grids = [*tables.grids(), *(map(tables.curve, tables.curves) if self.scorer else [])]
        if (comments := stored_comments(lake, audits)).total:
            grids.append(comments.grid())
        return Outcome("\n\n".join([*map(str, grids), *parts]), {"labels": sum(given.values())}, skipped)


if __name__ == "__main__":
    submit(AuditResults)
