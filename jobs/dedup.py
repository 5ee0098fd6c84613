"""`bitextlake dedup`"""

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.app.position import curation_step
from bitextlake.base.display import table
from bitextlake.base.keys import Key
from bitextlake.base.options import Scope, ScorerName
from bitextlake.corpus.corpora import select_corpora
from bitextlake.corpus.tables import DUPLICATES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.corpus.verdicts import failed_checks, kept_count
from bitextlake.curation.deduplication import Deduplicate, dedup_flags
from bitextlake.lake.runner import Runner
from bitextlake.methods.dedup.options import KINDS, MatchOptions


class Dedup(MatchOptions, Scope, Job):
    """Find the exact, near and fuzzy duplicates within each corpus.

    Pairs that failed a check take no part. Of pairs that match, the one with the
    highest score is kept, and then the first.
    """

    name = "dedup"
    reads = ("pairs", "failures", "scores")
    writes = ("duplicates",)

    scorer: ScorerName = Field("publisher", description="Whose score decides which pair is kept.")

    def curation_steps(self, key: Key) -> list[CurationStep]:
        return curation_step(self, key, "duplicates", flags=dedup_flags(self._rule, self.scorer))

    @property
    def _rule(self) -> MatchOptions:
        return self.as_stored(bool(self.langs and self.langs.flipped))

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        deduplicated = runner.make(step := Deduplicate(corpora, self._rule, self.scorer))

        found = [lake.one(DUPLICATES, corpus.key).facts.kinds for corpus in corpora]
        rows = [
            [*corpus.key, corpus.pairs - failed_checks(lake, corpus), *map(kinds.get, KINDS), kept_count(lake, corpus)]
            for corpus, kinds in zip(corpora, found, strict=True)
        ]
        counts = step.counts | {kind: sum(kinds[kind] for kinds in found) for kind in KINDS}
        return Outcome(table(["languages", "corpus", "pairs", *KINDS, "kept"], rows), counts, not deduplicated)


if __name__ == "__main__":
    submit(Dedup)
