"""Chooses pairs by a score: between thresholds, or the best up to a number of pairs or tokens."""

from collections.abc import Sequence
from math import inf

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.display import some_of
from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.options import ALL, FilterOptions
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.score_rules import score_reasons, score_rules
from bitextlake.corpus.scores import PUBLISHER, choose_scorer, score_inputs, scorer_advice, with_score
from bitextlake.engine.batches import Checkpoint
from bitextlake.engine.ranking import with_running_total
from bitextlake.engine.rows import small_frame
from bitextlake.lake import LakeReader, LakeView


class ScoreSelection:
    """`corpora` are those whose scores the export reads, and `inputs` the slices that hold them.

    `overruled` are the reasons of the rules on the same score, for corpora that are given a threshold in their place.
    """

    def __init__(self, lake: LakeView, corpora: Sequence[Corpus], options: FilterOptions) -> None:
        names = [corpus.name for corpus in corpora]
        self._options, self._names = options, names
        named = {name for limit in options.limits.values() for name in limit}
        if unknown := named - {ALL, *names}:
            raise UserError(f"{min(unknown)} is not one of the chosen corpora. {suggestion(min(unknown), names)}")
        self.corpora = [corpus for corpus in corpora if options.writes_scores or named & {ALL, corpus.name}]
        self.scorer = choose_scorer(lake, self.corpora, options.scorer)
        self.inputs = score_inputs(lake, self.corpora, self.scorer)
        limited = {*options.min_score, *options.max_score}
        self.overruled = score_reasons(lake, (each for each in corpora if limited & {ALL, each.name}), self.scorer)
        self.loosened = [corpus for corpus in corpora if corpus.key in self.overruled and self._is_looser(lake, corpus)]
        """The corpora of which it may take pairs that `check` dropped."""
        self.advice = "" if options.scorer else scorer_advice(lake, self.corpora, self.scorer)
        for budget in (options.top, options.top_tokens):
            if self.scorer == PUBLISHER and ALL in budget and len(set(names) - set(budget)) > 1:
                raise UserError(
                    "Publishers' scores are on different scales. Give each corpus its own number, as in --top web=1000."
                    f"{self.advice}"
                )

    def _is_looser(self, lake: LakeView, corpus: Corpus) -> bool:
        least = self._options.min_score.get(corpus.name, self._options.min_score.get(ALL, -inf))
        limits = (rule.threshold for rule in score_rules(lake, corpus) if rule.scorer == self.scorer)
        return any(limit is not None and least < limit for limit in limits)

    def within_thresholds(self, lake: LakeReader, pairs: DataFrame) -> tuple[DataFrame, int]:
        """With `score` added. Also counts the pairs that are left out for having none."""
        if not self.corpora:
            return pairs, 0
        pairs = with_score(lake, pairs, self.corpora, self.scorer, "score")
        unscored = F.col("corpus").isin([corpus.name for corpus in self.corpora]) & F.col("score").isNull()
        least, most = self._options.min_score, self._options.max_score
        limits = [
            {"corpus": name, "low": least.get(name, least.get(ALL)), "high": most.get(name, most.get(ALL))}
            for name in self._names
        ]
        by_corpus = F.broadcast(small_frame(limits, "corpus STRING, low DOUBLE, high DOUBLE"))
        limited = pairs.join(by_corpus, "corpus", "left")
        score, low, high = F.col("score"), F.col("low"), F.col("high")
        is_within = (low.isNull() | (score >= low)) & (high.isNull() | (score < high))
        return limited.where(~unscored & is_within).select(pairs.columns), self._count_unscored(pairs)

    def _count_unscored(self, pairs: DataFrame) -> int:
        """Warns of the corpora in which that is all of them."""
        counted = pairs.groupBy("corpus").agg(F.count("*").alias("pairs"), F.count("score").alias("scored"))
        counts = {row.corpus: row for row in counted.collect()}
        rows = [(corpus, counts[corpus.name]) for corpus in self.corpora if corpus.name in counts]
        if lacking := [str(corpus) for corpus, row in rows if not row.scored]:
            column = "publisher_score" if self.scorer == PUBLISHER else f"the {self.scorer} score"
            note(f"Warning: {column} is null for every pair to choose from in {some_of(lacking)}, so none is taken.")
        return sum(row.pairs - row.scored for _, row in rows)

    def best(self, pairs: DataFrame, checkpoint: Checkpoint) -> DataFrame:
        """Of equal scores, the earlier pair is taken."""
        for budgets, weight in ((self._options.top, F.lit(1)), (self._options.top_tokens, F.col("src_tokens"))):
            for name, budget in budgets.items():
                applies = ~F.col("corpus").isin(list(budgets)) if name == ALL else F.col("corpus") == name
                pairs = pairs.where(~applies | _fits(pairs.where(applies), weight, budget, checkpoint))
        return pairs


def _fits(pairs: DataFrame, weight: Column, budget: int, checkpoint: Checkpoint) -> Column:
    rows = pairs.select("id", "score", weight.alias("size"))
    ranked = with_running_total(rows, ["-score", "id"], F.col("size"), checkpoint)
    last = ranked.where(F.col("reached") <= budget).orderBy(F.desc("reached")).first()
    if not last:
        return F.lit(False)
    return (F.col("score") > F.lit(last.score)) | (F.col("score") == F.lit(last.score)) & (
        F.col("id") <= F.lit(last.id)
    )
