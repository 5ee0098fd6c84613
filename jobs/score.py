"""`bitextlake score`"""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import Metavar, PathText, Scope, ScorerName
from bitextlake.curation.ingest.options import ColumnName, InputOptions
from bitextlake.scoring.options import ScorerOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from bitextlake.app.runner import Runner
    from bitextlake.base.keys import Key
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.corpus.unfinished import CurationStep
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.scratch import Scratch

VERSION = 1


class ScoreOptions(ScorerOptions):
    scorer: ScorerName = Field(
        description="lexacc, labse, quality, publisher, a plug-in's scorer, or a name for imported scores."
    )
    save_as: ScorerName | None = Field(
        None, description="Store the scores under this name, beside the scorer's others."
    )
    where: Annotated[str, Metavar("CONDITION")] | None = Field(
        None, description="Score only these pairs: a SQL condition on pairs, checks, kept, and scores by name."
    )
    file: PathText | None = Field(None, description="Import scores: one for each input line, or pairs with a score.")
    src_col: ColumnName | None = Field(None, description="The source column of --file: its name, or its number from 1.")
    tgt_col: ColumnName | None = Field(None, description="Its target column.")
    score_col: ColumnName | None = Field(
        None, description="Its score column. Without --file, a column of the corpus's own."
    )


class Score(ScoreOptions, Scope, Job):
    """Score how well the two sides of each pair translate each other.

    A killed run resumes. A pair is never scored twice by the same scorer and model, so
    a run with another --where only adds to the scores.
    """

    name = "score"
    reads = ("pairs", "lexicons", "checks", "verdicts", "quality_models")
    writes = ("scores",)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        is_import = bool(self.file or self.score_col)
        self.check_options_of(None if is_import else self.scorer)
        if (self.save_as or self.scorer) == "publisher" and (is_import or self.scorer != "publisher"):
            raise ValueError("the name publisher is kept for the score that came with the corpus")
        if (self.save_as or self.scorer) == "quality" and (is_import or self.scorer_plugin or self.scorer != "quality"):
            raise ValueError("the name quality is kept for the scorer that `audit fit` learns")
        if self.where and (is_import or self.scorer == "publisher"):
            raise ValueError("--where goes only with a scorer that computes")
        if (self.src_col or self.tgt_col) and not self.file:
            raise ValueError("--src-col and --tgt-col go with --file")
        return self

    def curation_steps(self, key: "Key") -> list["CurationStep"]:
        from bitextlake.app.position import curation_step

        flags = self.model_copy(update={"where": None}).as_flags(ScoreOptions)
        return curation_step(self, key, "scores", self.save_as or self.scorer, flags=flags, where=self.where)

    def preflight(self, lake: "Lake") -> None:
        if not (self.file or self.score_col):
            self.check_files_of(self.scorer)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import table
        from bitextlake.corpus.conditions import Condition
        from bitextlake.corpus.corpora import keys_of, select_corpora
        from bitextlake.scoring.computing import compute_scores
        from bitextlake.scoring.rows import score_slice

        lake, name = runner.store, self.save_as or self.scorer
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        runner.touch(keys_of(corpora))
        if self.file and len(corpora) > 1:
            raise UserError("--file holds the scores of one corpus. Name it with --langs and --corpus.")
        if self.file or self.score_col or self.scorer == "publisher":
            added = [self._copy(lake, corpus) for corpus in corpora]
        else:
            scorers = {pair: self.make_scorer(self.scorer, lake, pair) for pair in {c.lang_pair for c in corpora}}
            if Condition(lake, corpora, self.where).uses_verdicts:
                runner.settle(corpora)
            added = []
            for corpus in corpora:
                scorer, pairs = scorers[corpus.lang_pair], lake.state.slices[corpus.slice_in("pairs")]
                details = {
                    "flags": self.model_copy(update={"where": None}).as_flags(ScoreOptions),
                    "where": self.where,
                    "by": scorer.description,
                    "threshold": scorer.threshold,
                    "predicted_by": scorer.predicted_by,
                }
                made = score_slice(corpus, pairs, name, scorer.identity, scorer.rests_on(lake, corpus), **details)
                added.append(compute_scores(lake, corpus, scorer, self.where, made))

        found = [lake.state.slices[f"{corpus.slice_in('scores')}/{name}"].details for corpus in corpora]
        rows = [
            [*corpus.key, name, corpus.pairs, details["pairs"], count or 0, details["by"]]
            for corpus, details, count in zip(corpora, found, added, strict=True)
        ]
        summary = table(["languages", "corpus", "scorer", "pairs", "scored", "in this run", "by"], rows)
        return Outcome(summary, {"scored": sum(filter(None, added))}, all(count is None for count in added))

    def _copy(self, lake: "Lake", corpus: "Corpus") -> int | None:
        """Stores scores that exist already."""
        from pyspark.sql import functions as F

        from bitextlake.corpus.files.finding import named_file
        from bitextlake.engine.session import size_session
        from bitextlake.lake.lake import Change
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.scoring.rows import as_rows_of, score_slice

        file = named_file(self.file, None) if self.file else None
        source = file.name if file else f"column {self.score_col}" if self.score_col else "the publisher"
        identity = (VERSION, file and (file.digest, str(self.langs)), self.src_col, self.tgt_col, self.score_col)
        pairs, flags = lake.state.slices[corpus.slice_in("pairs")], self.as_flags(ScoreOptions)
        made = score_slice(corpus, pairs, self.save_as or self.scorer, identity, flags=flags, by=source)
        if lake.state.holds(made):
            return None
        size_session(corpus.pairs)
        with scratch_space(lake) as scratch:
            scores = self._existing(lake.read("pairs", [corpus.key]), corpus, scratch)
            files = lake.stage("scores", as_rows_of(made, scores.where(F.abs("score") < float("inf"))))
        made.details["pairs"] = count = sum(file.rows for file in files)
        if not count:
            hint = "Are --langs and the columns right?" if file or self.score_col else "Ingest it with --score-col."
            raise UserError(f"No pair of {corpus} has a score from {source}. {hint}")
        lake.commit([Change("scores", [made], files)])
        return count

    def _existing(self, pairs: "DataFrame", corpus: "Corpus", scratch: "Scratch") -> "DataFrame":
        from pyspark.sql import functions as F

        from bitextlake.corpus.files.finding import named_file
        from bitextlake.scoring.imported import has_one_column, scores_by_line, scores_by_text

        if not self.file:
            cell = F.replace(F.try_element_at("meta", F.lit(self.score_col or "")), F.lit(","), F.lit("."))
            score = cell.try_cast("double") if self.score_col else F.col("publisher_score")
            return pairs.select("pair_id", score.alias("score"))
        if has_one_column(file := named_file(self.file, None)):
            return scores_by_line(file, corpus, pairs, scratch)
        settings = corpus.sources[0].settings
        options = self.model_dump(include={"src_col", "tgt_col", "score_col"})
        options |= {"files": self.file, "langs": self.langs or settings["langs"], "profile": settings["profile"]}
        return scores_by_text(InputOptions(**options), corpus, pairs, scratch)


if __name__ == "__main__":
    submit(Score)
