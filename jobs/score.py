"""`bitextlake score`"""

from typing import Annotated, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.job import Outcome
from bitextlake.base.display import table
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import Metavar, ScorerName
from bitextlake.base.progress import note
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.corpus.tables import SCORES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.lake import LakeView, Runner
from bitextlake.scoring.alignment.learning import LearnLexicons
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.imported import ImportOptions, ImportScores
from bitextlake.scoring.options import REMEMBERED_OPTIONS, SCORERS, ScorerOptions
from bitextlake.scoring.running import ScoringRun, score_corpora


class _ChosenScorer(ScorerOptions):
    scorer: ScorerName = Field(
        description=f"{', '.join(SCORERS)}, publisher, a plug-in's scorer, or a name for imported scores."
    )
    save_as: ScorerName | None = Field(
        None, description="Store the scores under this name, beside the scorer's others."
    )
    where: Annotated[str, Metavar("CONDITION")] | None = Field(
        None, description="Score only these pairs: a SQL condition on pairs, checks, kept, and scores by name."
    )


class ScoreOptions(ImportOptions, _ChosenScorer):
    """Those that a renewing command repeats."""


class Score(ScoreOptions, CuratingJob):
    """Score how well the two sides of each pair translate each other.

    A killed run resumes. A pair is never scored twice by the same scorer and model, so
    a run with another --where only adds to the scores.
    """

    name = "score"
    reads = ("pairs", "lexicons", "checks", "verdicts", "quality_models")
    writes = ("alignment_lexicons", "scores")
    remembers = REMEMBERED_OPTIONS

    relearn: bool = Field(
        False, description="For alignment and quality: score by a lexicon of what the lake now holds."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        is_import = bool(self.file or self.score_col)
        self.check_options_of(None if is_import else self.scorer)
        if (self.save_as or self.scorer) == "publisher" and (is_import or self.scorer != "publisher"):
            raise ValueError("the name publisher is kept for the score that came with the corpus")
        if (self.save_as or self.scorer) == "quality" and (is_import or self.scorer_plugin or self.scorer != "quality"):
            raise ValueError("the name quality is kept for the scorer that predicts people's labels")
        if self.where and (is_import or self.scorer == "publisher"):
            raise ValueError("--where goes only with a scorer that computes")
        kind = None if is_import else self.shipped_kind(self.scorer)
        if self.relearn and not (kind and issubclass(kind, JudgeScorer)):
            raise ValueError("--relearn goes only with --scorer alignment or quality. `lexicon` learns that of lexacc")
        if (self.src_col or self.tgt_col) and not self.file:
            raise ValueError("--src-col and --tgt-col go with --file")
        return self

    @property
    def _flags(self) -> str:
        return self.model_copy(update={"where": None}).as_flags(ScoreOptions)

    @property
    def topic(self) -> str:
        return f"score --scorer {self.scorer}" + (f" --save-as {self.save_as}" if self.save_as else "")

    def corpus_keys(self, lake: LakeView) -> list[CorpusKey]:
        """Only a shipped scorer has options to remember."""
        return [] if self.file or self.score_col or self.scorer_plugin else super().corpus_keys(lake)

    def curation_steps(self) -> list[CurationStep]:
        options = (self._flags, self.where)
        return [self.step(SCORES, lambda facts: (facts.flags, facts.where) == options, self.save_as or self.scorer)]

    def preflight(self, lake: LakeView) -> None:
        if not (self.file or self.score_col):
            self.check_files_of(self.scorer)

    def run(self, runner: Runner) -> Outcome:
        lake, name = runner.lake, self.save_as or self.scorer
        corpora = self.corpora(lake)
        if self.file or self.score_col or self.scorer == PUBLISHER:
            step = ImportScores(corpora, self, self.langs, name, self._flags)
            run = ScoringRun(runner.make(step), step.added)
        else:
            if self.relearn:
                runner.make(LearnLexicons(corpora, anew=True))
            run = score_corpora(runner, corpora, self.scorer, self, save_as=self.save_as, where=self.where)

        stored = [lake.one(SCORES, (*corpus.key, name)) for corpus in corpora]
        rows = [
            [*scores.key, corpus.pairs, scores.facts.pairs, run.added[scores.key], scores.facts.by]
            for corpus, scores in zip(corpora, stored, strict=True)
        ]
        summary = table(["languages", "corpus", "scorer", "pairs", "scored", "in this run", "by"], rows)
        for reason in dict.fromkeys(filter(None, (scores.facts.no_threshold_because for scores in stored))):
            note(reason)
        return Outcome(summary, {"scored": run.added.total()}, skipped=not run.made)


if __name__ == "__main__":
    submit(Score)
