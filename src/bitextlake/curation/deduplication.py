"""The step that finds the duplicates within each corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.scores import PUBLISHER, score_inputs, with_score
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS, DuplicateFacts
from bitextlake.corpus.verdicts import failed_checks
from bitextlake.engine.rows import join_side
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.methods.dedup.duplicates import DuplicateSearch
from bitextlake.methods.dedup.options import KINDS, VERSION, MatchOptions


class Deduplicate(Step[CorpusKey, DuplicateFacts]):
    def __init__(self, corpora: Sequence[Corpus], rule: MatchOptions, scorer: str) -> None:
        self._corpora, self._rule, self._scorer = {corpus.key: corpus for corpus in corpora}, rule, scorer
        self.counts: dict[str, int] = {}
        """How much work the search was, for `runs`."""

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, DuplicateFacts]]:
        return [
            Target(
                DUPLICATES,
                key,
                inputs=[PAIRS.at(key), FAILURES.at(key), *score_inputs(lake, [corpus], self._scorer)],
                settings=[VERSION, self._rule.model_dump()],
                rows=corpus.pairs,
            )
            for key, corpus in self._corpora.items()
        ]

    def compute(self, due: list[Target[CorpusKey, DuplicateFacts]], inputs: Inputs) -> Iterator[Output]:
        corpora = [self._corpora[target.key] for target in due]
        numbering, keys = Numbering(corpora), keys_of(corpora)
        pairs = numbering.number(with_score(inputs, inputs.read(PAIRS, keys), corpora, self._scorer, "score"))
        failed = numbering.number(inputs.read(FAILURES, keys)).select("id")
        pairs = pairs.join(join_side(failed, sum(failed_checks(inputs, corpus) for corpus in corpora)), "id", "anti")
        rank = F.coalesce(-F.col("score"), F.lit(float("inf")))
        pairs = pairs.withColumns({"scope": F.col("corpus_index"), "rank": rank})
        search = DuplicateSearch(self._rule, inputs.checkpoint)
        duplicates = search.run(pairs, sum(target.rows for target in due))
        # A pair and the one that is kept in its place are of one corpus.
        kept_id = F.col("kept_id") - F.col("id") + F.col("pair_id")
        rows = inputs.store(DUPLICATES, numbering.locate(duplicates).withColumn("kept_id", kept_id))
        self.counts = dict(search.counts)

        counted = rows.read().groupBy("lang_pair", "corpus", "kind").count().collect()
        counts = Counter({(lang_pair, corpus, kind): count for lang_pair, corpus, kind, count in counted})
        output, flags = Output().add_rows(rows), dedup_flags(self._rule, self._scorer)
        for target in due:
            kinds = {kind: counts[*target.key, kind] for kind in KINDS}
            output.add(target, DuplicateFacts(flags=flags, rule=self._rule, kinds=kinds))
        yield output


def dedup_flags(rule: MatchOptions, scorer: str) -> str:
    flags = rule.as_flags(MatchOptions)
    return flags if scorer == PUBLISHER else f"{flags} --scorer {scorer}".strip()
