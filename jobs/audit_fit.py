"""`bitextlake audit fit`"""

from itertools import groupby

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.audits import select_audits
from bitextlake.audit.labels import CollectAnswers, labels_given
from bitextlake.audit.options import AuditScope
from bitextlake.audit.quality import FitQuality, TooFewLabelsError
from bitextlake.base.options import Label
from bitextlake.lake import Runner
from bitextlake.methods.models.options import ModelOptions
from bitextlake.scoring.alignment.learning import LearnLexicons
from bitextlake.scoring.quality.store import fit_grid
from bitextlake.scoring.quality.tables import QUALITY_MODELS


class AuditFit(ModelOptions, AuditScope, Job):
    """Fit the scorer `quality` to the labels, for each language pair.

    It corrects the shipped model, by the pairs' characters and, where those jobs have
    run, the measurements of check, LEXACC's features and LaBSE's vectors.
    `score --scorer quality` then applies it.
    """

    name = "audit fit"
    reads = ("audit_items", "labels", "pairs", "checks", "scores")
    writes = ("labels", "alignment_lexicons", "quality_models")

    audit: Label | None = Field(None, description="Learn from this audit only. By default, from all.")
    vectors: bool | None = Field(
        None, description="Use sentence vectors. By default, if labse has scored a labelled corpus."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of the folds, and of the pick between two labels.")

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        audits = select_audits(lake, self.audit, self.lang_pair, several=True)
        runner.make(CollectAnswers(audits))
        labelled = [audit for audit in audits if audit.facts.population != "test" and labels_given(lake, audit)]
        corpora = {corpus.key: corpus for audit in labelled or audits for corpus in audit.corpora(lake)}
        runner.make(LearnLexicons(list(corpora.values())))
        models, problems, fitted = [], [], 0
        for lang_pair, same in groupby(labelled or audits, lambda audit: audit.lang_pair):
            try:
                fitted += len(runner.make(FitQuality(lake, list(same), self, self.vectors, self.seed)))
                models.append(lake.one(QUALITY_MODELS, (lang_pair,)))
            except TooFewLabelsError as problem:
                problems.append(problem)
        if not models:
            raise problems[0]
        return Outcome("\n".join(map(str, [fit_grid(models), *problems])), {"fitted": fitted}, not fitted)


if __name__ == "__main__":
    submit(AuditFit)
