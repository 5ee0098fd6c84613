"""`bitextlake check`"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import model_validator

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.job import Outcome
from bitextlake.app.remembering import remembered, without_items
from bitextlake.base.errors import UserError
from bitextlake.base.keys import CorpusKey
from bitextlake.base.progress import note
from bitextlake.checks.options import CheckOptions
from bitextlake.checks.rule import LOW_SCORE, MISALIGNED
from bitextlake.checks.rule_set import RuleSet
from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.corpus.tables import FAILURES, SCORES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.corpus.verdicts import failed_checks
from bitextlake.curation.deciding import Decide
from bitextlake.curation.measuring import Measure
from bitextlake.curation.rule_notes import say_unrecorded_scripts
from bitextlake.curation.site_lists import SiteLists
from bitextlake.curation.summary import check_summary
from bitextlake.lake import LakeView, Runner
from bitextlake.lake.state import Settings
from bitextlake.methods.lid.choice import identifier_named, unknown_languages
from bitextlake.scoring.for_rules import RuleOptions, RuleScoring
from bitextlake.scoring.options import REMEMBERED_OPTIONS, judges_alignment

_OF_THE_SCORER = ("scorer", "min_score", "scorer_plugin")


class Check(RuleOptions, CuratingJob):
    """Measure every pair's languages, lengths and content, score its alignment, and apply the rules.

    Measurements and scores are stored. Moving a threshold or changing the rules decides
    again without measuring or scoring again.
    """

    name = "check"
    reads = ("pairs", "lexicons", "quality_models")
    writes = ("checks", "alignment_lexicons", "lexicons", "scores", "failures")
    remembers = (*CheckOptions.model_fields, "scorer_plugin")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.reset:  # Otherwise the scorer may be remembered, and `preflight` checks.
            self.check_scorer()
        return self

    @classmethod
    def forgettable(cls) -> list[str]:
        return [*cls.remembers, *REMEMBERED_OPTIONS]

    def held(self, lake: LakeView) -> Iterator[tuple[CorpusKey, Settings]]:
        """A threshold takes back the --skip of its rule. A shipped scorer has the same options as for `score`."""
        for key, own in super().held(lake):
            scorer = self.scorer or str(own.get("scorer", ALIGNMENT))
            if self.min_score is not None and isinstance(skipped := own.get("skip"), list):
                scores = lake.get(SCORES, (*key, scorer))
                judges = scores.facts.judges_alignment if scores else judges_alignment(scorer)
                own["skip"] = [rule for rule in skipped if rule != (MISALIGNED if judges else LOW_SCORE)]
            is_plugin = self.scorer_plugin or "scorer_plugin" in own
            yield key, own if is_plugin else own | remembered(lake, key).get(_topic_of(scorer), {})

    def other_topics(self, before: Mapping[str, Settings]) -> dict[str, Settings]:
        earlier = before.get(self.topic, {}).get("scorer")
        topics = {_topic_of(earlier): Settings()} if self.reset and earlier else {}
        if self.scorer and self.shipped_kind(self.scorer):
            topics[_topic_of(self.scorer)] = self._settings_among(REMEMBERED_OPTIONS)
        return topics

    def reconciled(self, settings: Settings) -> Settings:
        """A threshold and a plug-in go with their scorer. A rule that is now enabled is not skipped, and vice versa."""
        is_forgotten = {"scorer", "scorer_plugin"} & settings.keys() & {name.replace("-", "_") for name in self.forget}
        if is_forgotten or self.scorer not in (None, settings.get("scorer", ALIGNMENT)):
            settings = {name: value for name, value in settings.items() if name not in _OF_THE_SCORER}
        return without_items(settings, {"skip": self.enable, "enable": self.skip})

    def curation_steps(self) -> list[CurationStep]:
        flags = self.flags
        return [self.step(FAILURES, lambda facts: facts.flags == flags)]

    def preflight(self, lake: LakeView) -> None:
        try:
            self.check_scorer()
        except ValueError as error:
            raise UserError(f"check: {error}.") from None
        if self.scorer:
            self.check_files_of(self.scorer)
        SiteLists(RuleSet.of(self).site_lists).check()
        identifier = identifier_named(self.lid_model)
        held = list(dict.fromkeys(key.lang_pair for key in self.corpus_keys(lake)))
        for code in unknown_languages(identifier, [self.lang_pair] if self.lang_pair else held):
            note(f"{identifier.name} does not know {code}, so no pair is dropped for that side's language.")

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        corpora = self.corpora(lake)
        self.require_stored_scores(lake, [corpus.key for corpus in corpora])
        say_unrecorded_scripts(corpora, self.langs.scripts if self.langs else {})
        runner.make(measure := Measure(corpora, self))
        decide = Decide(corpora, self)
        scoring = RuleScoring(runner, self, decide.names)
        decide.score_rules = scoring.score(decide.worth_scoring(runner.reader))
        decided = runner.make(decide)
        if lake.is_writable:
            runner.save_facts(decide.described_anew(lake))
        counts = {"measured": measure.measured, "scored": sum(run.added.total() for run in scoring.runs)}
        counts["failed"] = sum(failed_checks(lake, corpus) for corpus in corpora)
        return Outcome(self.sum_up(lake), counts, skipped=not (decided or any(run.made for run in scoring.runs)))

    def sum_up(self, lake: LakeView, outcomes: Sequence[Outcome] = ()) -> str:
        return check_summary(lake, self.corpora(lake))


def _topic_of(scorer: object) -> str:
    return f"score --scorer {scorer}"


if __name__ == "__main__":
    submit(Check)
