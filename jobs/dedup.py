"""`bitextlake dedup`"""

from collections.abc import Sequence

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
from bitextlake.lake import LakeView, Runner
from bitextlake.lake.state import Settings
from bitextlake.methods.dedup.options import KINDS, MatchOptions


class Dedup(MatchOptions, CuratingJob):
    """Find the exact, near and fuzzy duplicates within each corpus.

    Of pairs that match, the one with the highest score is kept, and then the first. Pairs
    that are only below a score's threshold come last. Other failed pairs take no part.
    """

    name = "dedup"
    reads = ("pairs", "failures", "scores")
    writes = ("duplicates",)
    remembers = (*MatchOptions.model_fields, "scorer")

    scorer: ScorerName = Field("publisher", description="Whose score decides which pair is kept.")

    def settings(self) -> Settings:
        return self._turned(super().settings())

    def reconciled(self, settings: Settings) -> Settings:
        """--fuzzy takes back --no-near, which it cannot go with."""
        wants_fuzzy = self.fuzzy and "fuzzy" in self.model_fields_set
        return {name: value for name, value in self._turned(settings).items() if not (name == "near" and wants_fuzzy)}

    def _turned(self, settings: Settings) -> Settings:
        """From the order of --langs to the stored one, in which the sides are remembered, or back."""
        if self.langs and self.langs.flipped and settings.get("by") in ("source", "target"):
            return settings | {"by": "target" if settings["by"] == "source" else "source"}
        return settings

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
        counts = step.counts | {kind: sum(kinds[kind] for kinds in found) for kind in KINDS}
        return Outcome(self.sum_up(lake), counts, skipped=not deduplicated)

    def sum_up(self, lake: LakeView, outcomes: Sequence[Outcome] = ()) -> str:
        rows = []
        for corpus in self.corpora(lake):
            kinds, passed = lake.one(DUPLICATES, corpus.key).facts.kinds, corpus.pairs - failed_checks(lake, corpus)
            rows.append([*corpus.key, passed, *map(kinds.get, KINDS), kept_count(lake, corpus)])
        return table(["languages", "corpus", "pairs", *KINDS, "kept"], rows)


if __name__ == "__main__":
    submit(Dedup)
