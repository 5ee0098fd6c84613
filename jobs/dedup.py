"""`bitextlake dedup`"""

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.job import Outcome
from bitextlake.base.display import table
from bitextlake.base.options import ScorerName
from bitextlake.corpus.tables import DUPLICATES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.corpus.verdicts import failed_checks, kept_count
from bitextlake.curation.deduplication import Deduplicate, dedup_flags
from bitextlake.lake.runner import Runner
from bitextlake.methods.dedup.options import KINDS, MatchOptions


class Dedup(MatchOptions, CuratingJob):
    """Find the exact, near and fuzzy duplicates within each corpus.

    Pairs that failed a check take no part. Of pairs that match, the one with the
    highest score is kept, and then the first.
    """

    name = "dedup"
    reads = ("pairs", "failures", "scores")
    writes = ("duplicates",)

    scorer: ScorerName = Field("publisher", description="Whose score decides which pair is kept.")

    def curation_steps(self) -> list[CurationStep]:
        flags = dedup_flags(self._rule, self.scorer)
        return [self.step(DUPLICATES, lambda facts: facts.flags == flags)]

    @property
    def _rule(self) -> MatchOptions:
        return self.as_stored(bool(self.langs and self.langs.flipped))

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        corpora = self.corpora(lake)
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
