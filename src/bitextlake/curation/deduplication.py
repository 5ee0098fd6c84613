"""The step that finds the duplicates within each corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pyspark.sql import Column
from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey
from bitextlake.checks.rule import MISALIGNED
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.score_rules import has_only, score_reasons
from bitextlake.corpus.scores import PUBLISHER, score_inputs, with_score
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS, DuplicateFacts
from bitextlake.corpus.verdicts import failed_checks
from bitextlake.engine.rows import join_side
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.methods.dedup.duplicates import DuplicateSearch
from bitextlake.methods.dedup.options import KINDS, VERSION, MatchOptions

_LAST_RANK = 1e30


class Deduplicate(Step[CorpusKey, DuplicateFacts]):
    def __init__(self, corpora: Sequence[Corpus], rule: MatchOptions, scorer: str) -> None:
        self._corpora, self._rule, self._scorer = {corpus.key: corpus for corpus in corpora}, rule, scorer
        self.counts: dict[str, int] = {}
        """How much work the search was, for `runs`."""

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, DuplicateFacts]]:
        rule = self._rule.model_dump(exclude=None if self._rule.fuzzy else {"min_fuzzy_letters"})
        return [
            Target(
                DUPLICATES,
                key,
                inputs=[PAIRS.at(key), FAILURES.at(key), *score_inputs(lake, [corpus], self._scorer)],
                settings=[VERSION, rule],
                rows=corpus.pairs,
            )
            for key, corpus in self._corpora.items()
        ]

    def compute(self, due: list[Target[CorpusKey, DuplicateFacts]], inputs: Inputs) -> Iterator[Output]:
        corpora = [self._corpora[target.key] for target in due]
        numbering, keys = Numbering(corpora), keys_of(corpora)
        pairs = numbering.number(with_score(inputs, inputs.read(PAIRS, keys), corpora, self._scorer, "score"))
        failures = numbering.number(inputs.read(FAILURES, keys))
        failed, by_score = sum(failed_checks(inputs, corpus) for corpus in corpora), score_reasons(inputs, corpora)
        pairs = pairs.join(join_side(failures.where(~has_only(by_score)).select("id"), failed), "id", "anti")
        rank = F.coalesce(-F.col("score"), F.lit(float("inf")))
        if by_score:  # Pairs below a threshold take part, since they can still be bucketed and exported.
            tier = F.when(F.array_contains("reasons", MISALIGNED), 2).otherwise(1).alias("tier")
            below = failures.where(has_only(by_score)).select("id", tier)
            pairs, rank = pairs.join(join_side(below, failed), "id", "left"), _in_tiers(rank, F.col("tier"))
        pairs = pairs.withColumns({"scope": F.col("corpus_index"), "rank": rank})
        search = DuplicateSearch(self._rule, inputs.checkpoint)
        duplicates = search.run(pairs, sum(target.rows for target in due))
        # A pair and the one that is kept in its place are of one corpus.
        kept_id = F.col("kept_id") - F.col("id") + F.col("pair_id")
        rows = inputs.store(DUPLICATES, numbering.locate(duplicates).withColumn("kept_id", kept_id))
        self.counts = dict(search.counts)

        passed = rows.read()
        if by_score:  # A pair that has both kinds of reason counts as a failed check.
            passed = numbering.number(passed).join(join_side(failures.select("id"), failed), "id", "anti")
        counted = passed.groupBy("lang_pair", "corpus", "kind").count().collect()
        counts = Counter({(lang_pair, corpus, kind): count for lang_pair, corpus, kind, count in counted})
        output, flags = Output().add_rows(rows), dedup_flags(self._rule, self._scorer)
        for target in due:
            kinds = {kind: counts[*target.key, kind] for kind in KINDS}
            output.add(target, DuplicateFacts(flags=flags, rule=self._rule, kinds=kinds))
        yield output


def _in_tiers(rank: Column, tier: Column) -> Column:
    """A rank that keeps the order within each tier, and puts those from 1 after all the pairs that have none."""
    bounded = F.greatest(F.least(rank, F.lit(_LAST_RANK)), F.lit(-_LAST_RANK))
    return F.when(tier.isNull(), bounded).otherwise((3 * tier + bounded / (1 + F.abs(bounded))) * _LAST_RANK)


def dedup_flags(rule: MatchOptions, scorer: str) -> str:
    flags = rule.as_flags(MatchOptions)
    return flags if scorer == PUBLISHER else f"{flags} --scorer {scorer}".strip()
