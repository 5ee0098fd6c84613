"""`bitextlake dedup`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Scope, ScorerName
from bitextlake.methods.dedup.options import KINDS, VERSION, MatchOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.base.keys import Key
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.corpus.unfinished import CurationStep
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import Slice


class Dedup(MatchOptions, Scope, Job):
    """Find the exact, near and fuzzy duplicates within each corpus.

    Pairs that failed a check take no part. Of pairs that match, the one with the
    highest score is kept, and then the first.
    """

    name = "dedup"
    reads = ("pairs", "failures", "scores")
    writes = ("duplicates",)

    scorer: ScorerName = Field("publisher", description="Whose score decides which pair is kept.")

    def curation_steps(self, key: "Key") -> list["CurationStep"]:
        from bitextlake.app.position import curation_step

        return curation_step(self, key, "duplicates", flags=_flags(self._rule, self.scorer))

    @property
    def _rule(self) -> MatchOptions:
        return self.as_stored(bool(self.langs and self.langs.flipped))

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import table
        from bitextlake.corpus.corpora import keys_of, select_corpora
        from bitextlake.corpus.scores import score_inputs
        from bitextlake.corpus.verdicts import failed_checks, refuse_stale

        lake = runner.lake
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        refuse_stale(lake.state, corpora, but=[self.name, "score"])
        runner.touch(keys_of(corpora))
        rule = self._rule
        planned = {}
        for corpus in corpora:
            inputs = [*map(corpus.slice_in, ("pairs", "failures")), *score_inputs(lake.state, [corpus], self.scorer)]
            planned[corpus.key] = lake.state.plan("duplicates", corpus.key, inputs, VERSION, rule.model_dump())
        outdated = [corpus for corpus in corpora if not lake.state.holds(planned[corpus.key])]
        counts = _deduplicate(lake, outdated, [planned[c.key] for c in outdated], rule, self.scorer) if outdated else {}

        found = [lake.state.slices[corpus.slice_in("duplicates")].details["kinds"] for corpus in corpora]
        passed = [corpus.pairs - failed_checks(lake.state, corpus) for corpus in corpora]
        rows = [
            [*corpus.key, pairs, *(kinds[kind] for kind in KINDS), pairs - sum(kinds.values())]
            for corpus, pairs, kinds in zip(corpora, passed, found, strict=True)
        ]
        counts |= {kind: sum(kinds[kind] for kinds in found) for kind in KINDS}
        return Outcome(table(["languages", "corpus", "pairs", *KINDS, "kept"], rows), counts, not outdated)


def _flags(rule: MatchOptions, scorer: str) -> str:
    from bitextlake.corpus.scores import PUBLISHER

    return (rule.as_flags(MatchOptions) + f" --scorer {scorer}" * (scorer != PUBLISHER)).strip()


def _deduplicate(
    lake: "Lake", corpora: Sequence["Corpus"], slices: list["Slice"], rule: MatchOptions, scorer: str
) -> dict[str, int]:
    from pyspark.sql import functions as F

    from bitextlake.corpus.corpora import keys_of
    from bitextlake.corpus.numbering import Numbering
    from bitextlake.corpus.scores import with_score
    from bitextlake.corpus.verdicts import failed_checks
    from bitextlake.engine.rows import join_side
    from bitextlake.engine.session import fit_to
    from bitextlake.lake.lake import Change
    from bitextlake.lake.scratch import scratch_space
    from bitextlake.methods.dedup.duplicates import DuplicateSearch

    size, numbering = sum(corpus.pairs for corpus in corpora), Numbering(corpora)
    fit_to(size)
    rank = F.coalesce(-F.col("score"), F.lit(float("inf")))
    pairs = numbering.number(with_score(lake, lake.read("pairs", keys_of(corpora)), corpora, scorer, "score"))
    failed = numbering.number(lake.read("failures", keys_of(corpora))).select("id")
    pairs = pairs.join(join_side(failed, sum(failed_checks(lake.state, corpus) for corpus in corpora)), "id", "anti")
    with scratch_space(lake) as scratch:
        search = DuplicateSearch(rule, scratch.checkpoint)
        found = search.run(pairs.withColumns({"scope": F.col("corpus_index"), "rank": rank}), size)
        rows = found.select(
            numbering.lang_pair("id").alias("lang_pair"),
            numbering.corpus("id").alias("corpus"),
            numbering.pair_id("id").alias("pair_id"),
            numbering.pair_id("kept_id").alias("kept_id"),
            "kind",
            "similarity",
        )
        files = lake.stage("duplicates", rows)
    counted = lake.table("duplicates").read(files).groupBy("lang_pair", "corpus", "kind").count().collect()
    counts = {tuple(row[:3]): row[3] for row in counted}
    for made in slices:
        made.details = {
            "rule": rule.model_dump(),
            "flags": _flags(rule, scorer),
            "kinds": {k: counts.get((*made.key, k), 0) for k in KINDS},
        }
    lake.commit([Change("duplicates", slices, files)])
    return dict(search.counts)


if __name__ == "__main__":
    submit(Dedup)
