"""`bitextlake audit fit`"""

from collections import defaultdict
from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.options import AuditScope
from bitextlake.base.options import Label
from bitextlake.methods.models.options import ModelOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner


class AuditFit(ModelOptions, AuditScope, Job):
    """Learn the scorer `quality` from the labels, for each language pair.

    It uses the pairs' characters and, where those jobs have run, the measurements of
    check, LEXACC's features and LaBSE's vectors. `score --scorer quality` applies it.
    """

    name = "audit fit"
    reads = ("audit_items", "labels", "pairs", "checks", "scores")
    writes = ("labels", "quality_models")

    audit: Label | None = Field(None, description="Learn from this audit only. By default, from all.")
    vectors: bool | None = Field(
        None, description="Use sentence vectors. By default, if labse has scored a labelled corpus."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of the folds, and of the pick between two labels.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import select_audits
        from bitextlake.audit.labels import collect_answers, label_slices
        from bitextlake.audit.quality import Learning, TooFewLabelsError
        from bitextlake.scoring.quality.store import fit_grid

        lake, groups = runner.store, defaultdict(list)
        audits = select_audits(lake, self.audit, self.lang_pair, several=True)
        collect_answers(lake, audits)
        labelled = [
            a
            for a in audits
            if a.details["population"] != "test" and any(m.details["labels"] for m in label_slices(lake, a))
        ]
        for audit in labelled or audits:
            groups[audit.lang_pair].append(audit)
        models, problems, fitted = [], [], 0
        for learning in (Learning(lake, found, self, self.vectors, self.seed) for found in groups.values()):
            try:
                fitted += learning.run()
                models.append(lake.state.slices[learning.made.name])
            except TooFewLabelsError as problem:
                problems.append(problem)
        if not models:
            raise problems[0]
        return Outcome("\n".join(map(str, [fit_grid(models), *problems])), {"fitted": fitted}, not fitted)


if __name__ == "__main__":
    submit(AuditFit)
