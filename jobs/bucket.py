"""`bitextlake bucket`"""

from typing import Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import NothingToWriteError, UserError
from bitextlake.base.options import CorpusName, CorpusNames, PathText, Scope, ScorerName
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.scores import choose_scorer, has_scores
from bitextlake.corpus.verdicts import refuse_stale
from bitextlake.formats.writers import outputs
from bitextlake.lake import LakeView, Runner
from bitextlake.scoring.buckets.counting import CountBuckets, CountUnknownWords, has_pairs_to_bucket
from bitextlake.scoring.buckets.options import EdgeOptions
from bitextlake.scoring.buckets.summary import bucket_tables, side_by_side
from bitextlake.scoring.tables import BUCKETS

BUCKET_MARK = "{bucket}"


class Bucket(EdgeOptions, Scope, Job):
    """Count the kept pairs in each interval of a score, and above each threshold.

    Pairs that are dropped only for this score count too. An interval holds its lower edge.
    The top one holds its upper edge too. With a baseline and a test set, it also
    shows how many of the test set's words each bucket adds.
    """

    name = "bucket"
    reads = ("pairs", "verdicts", "scores", "testsets")
    writes = ("buckets", "oov")

    scorer: ScorerName | None = Field(None, description="By default the only one that you ran, or else publisher.")
    baseline: CorpusNames = Field([], description="The corpora that the buckets would be added to.")
    testset: CorpusName | None = Field(None, description="The test set whose unknown words are counted.")
    out: PathText | None = Field(None, description=f"Export each interval, under a name with {BUCKET_MARK} in it.")
    cumulative: bool = Field(False, description="Export the cumulative buckets, in place of the intervals.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.baseline) != bool(self.testset):
            raise ValueError("--baseline and --testset go together")
        if self.cumulative and not self.out:
            raise ValueError("--cumulative goes with --out. Both kinds of bucket are always counted")
        if self.out:
            if BUCKET_MARK not in self.out or not self.langs:
                raise ValueError(f"--out needs --langs, and {BUCKET_MARK} in it, as in buckets/{BUCKET_MARK}.tsv")
            outputs(self.out, self.langs, False)
        return self

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        corpora, scorer = self._chosen(lake)
        if self.out and len(corpora) > 1:
            raise UserError("--out exports the buckets of one corpus. Name it with --corpus.")
        refuse_stale(lake, corpora)
        # Among many small corpora, one that kept no pair must not stop the command.
        counted = [corpus for corpus in corpora if has_pairs_to_bucket(lake, corpus, scorer)] or corpora
        rates = CountUnknownWords(lake, counted, scorer, self.baseline, self.testset) if self.testset else None
        renewed = runner.make(CountBuckets(counted, scorer, self))
        rated = runner.make(rates) if rates else []

        if len(corpora) > 1:
            summary = side_by_side(lake, corpora, scorer, self.quantiles)
        else:
            summary = bucket_tables(lake, corpora[0], scorer)
        return Outcome(summary, {"corpora": len(corpora)}, skipped=not renewed and not rated)

    def follow_ups(self, lake: LakeView) -> list[Job]:
        if not self.out:
            return []
        [corpus], scorer = self._chosen(lake)
        rows = lake.one(BUCKETS, (*corpus.key, scorer)).facts.of_kind("cumulative" if self.cumulative else "interval")
        shared: dict[str, object] = {"lake": self.lake, "langs": self.langs, "corpus": corpus.name, "scorer": scorer}
        exports = []
        for row in (row for row in rows if row.pairs):
            name = f"from-{row.low}" if self.cumulative else f"{row.low}-{row.high}"
            options = shared | {"min_score": row.low, "out": self.out.replace(BUCKET_MARK, name)}
            if not self.cumulative and row is not rows[0]:  # The top interval holds its upper edge.
                options["max_score"] = row.high
            exports.append(build("export", options))
        return exports

    def describe_follow_up(self, job: Job, outcome: Outcome | NothingToWriteError) -> str:
        if isinstance(outcome, NothingToWriteError):
            return f"{job.typed_outputs()[0]}: {outcome}"
        return outcome.summary.splitlines()[0]

    def _chosen(self, lake: LakeView) -> tuple[list[Corpus], str]:
        """The corpora and the scorer. Unless they are named, the baseline and those without its scores are left out."""
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        if self.corpus:
            return corpora, choose_scorer(lake, corpora, self.scorer)
        corpora = [corpus for corpus in corpora if corpus.name not in self.baseline] or corpora
        scorer = choose_scorer(lake, corpora, self.scorer)
        return [corpus for corpus in corpora if has_scores(lake, corpus, scorer)] or corpora, scorer


if __name__ == "__main__":
    submit(Bucket)
