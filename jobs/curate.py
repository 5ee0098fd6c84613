"""`bitextlake curate`"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self, cast

from pydantic import Field, FiniteFloat, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.curating import CuratingJob
from bitextlake.app.discovery import build, job_named
from bitextlake.app.flags import parse_flags
from bitextlake.app.job import Chain, Job, Outcome
from bitextlake.app.remembering import RememberingJob
from bitextlake.base.errors import UserError
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import CorpusName, PathText, ScorerName
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.choosing.options import OUT_HELP
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.corpus.tables import DUPLICATES, PAIRS, SCORES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.curation.ingest.naming import corpus_names
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.curation.summary import curation_summary
from bitextlake.lake import LakeView, Runner
from bitextlake.lake.state import Settings
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.scoring.lexicons.store import describe, find_lexicon, wants_learning
from bitextlake.scoring.options import ScorerOptions


class Curate(ScorerOptions, MatchOptions, CheckOptions, InputOptions, RememberingJob, Chain):
    """Ingest, check and deduplicate a corpus, compare it with the others, and report.

    With --scorer, it also scores whether each pair is a translation. With --out, the kept
    pairs are exported too. Steps whose inputs and options are unchanged are skipped.
    """

    name = "curate"
    remembers = ("scorer", "min_score", "scorer_plugin")

    corpus: CorpusName | None = Field(None, description="The name of the corpus. By default, that of its file.")
    out: PathText | None = Field(None, description=f"Also export the kept pairs. {OUT_HELP}")
    report: PathText | None = Field(None, description="The HTML report. By default, one in the lake's reports folder.")
    scorer: ScorerName | None = Field(
        None, description="Check alignment with lexacc, labse, publisher or a plug-in's scorer."
    )
    min_score: FiniteFloat | None = Field(
        None, description="Leave pairs with a lower score out of the export. By default, the scorer's own threshold."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.reset:  # Otherwise the scorer may be remembered, and `recall` checks.
            self._check_scorer()
        return self

    @classmethod
    def forgettable(cls) -> list[str]:
        kinds = [cls, *map(job_named, ("ingest", "check", "dedup", "score"))]
        return [name for kind in kinds if issubclass(kind, RememberingJob) for name in kind.remembers]

    def corpus_keys(self, lake: LakeView) -> list[CorpusKey]:
        return [CorpusKey(self.langs.lang_pair, name) for name in self._names]

    def held(self, lake: LakeView) -> list[tuple[CorpusKey, Settings]]:
        """A new corpus goes along with the others."""
        return [(key, settings) for key, settings in super().held(lake) if lake.get(PAIRS, key)]

    def reconciled(self, settings: Settings) -> Settings:
        """A threshold and a plug-in go with their scorer."""
        is_forgotten = {"scorer", "scorer_plugin"} & settings.keys() & {name.replace("-", "_") for name in self.forget}
        return {} if is_forgotten or self.scorer not in (None, settings.get("scorer")) else settings

    def also_forgets(self, before: Mapping[str, Settings]) -> list[str]:
        scorer = before.get(self.topic, {}).get("scorer")
        return [f"score --scorer {scorer}"] if self.reset and scorer not in (None, self.scorer) else []

    def recall(self, lake: LakeView) -> list[Self]:
        """How to read the files comes first, since that may decide which corpora there are."""
        [ingest] = self._ingest(self._names_in(lake)).recall(lake)
        [curate] = RememberingJob.recall(self.with_options(ingest.given(InputOptions)), lake)
        try:
            curate._check_scorer()
        except ValueError as error:
            raise UserError(f"curate: {error}.") from None
        curate.parts[1:] = [job for part in curate.parts[1:] for job in part.recall(lake)]
        return [curate]

    def curation_steps(self) -> list[CurationStep]:
        """Without --corpus, its corpora are known only once it runs, and then its own parts mark them."""
        return [step for part in self.parts for step in part.curation_steps()] if self.corpus else []

    @cached_property
    def parts(self) -> list[Job]:
        parts = [
            self._ingest(self._names),
            self._part("check", **self.given(CheckOptions)),
            self._part("dedup", **self.given(MatchOptions)),
        ]
        if self.scorer == "lexacc" and not self.scorer_plugin:
            parts.append(self._part("lexicon"))
        if self.scorer:
            where = {"where": "kept"} if self.scorer != "publisher" else {}
            edges = {} if self.scorer in ("lexacc", "labse") else {"quantiles": 10}
            parts.append(self._part("score", **self.given(ScorerOptions), scorer=self.scorer, **where))
            parts.append(self._part("bucket", scorer=self.scorer, **edges))
        parts += [self._part("overlap"), self._part("report", out=self.report)]
        return [*parts, self._part("export", out=self.out)] if self.out else parts

    def prerequisites(self, part: Job, lake: LakeView) -> list[Job]:
        """Scores that choose among duplicates come before them, and cover all pairs, since none is kept yet."""
        if part.name == "dedup":
            return list(self._renewed_scores(cast("CuratingJob", part), lake))
        jobs: list[Job] = []
        if part.name == "bucket":  # The scores may have changed since `dedup`, as they do with a new lexicon.
            for dedup in (cast("CuratingJob", each) for each in self.parts if each.name == "dedup"):
                if not all(lake.current(DUPLICATES, key) for key in dedup.corpus_keys(lake)):
                    jobs += [*self._score_all(dedup.corpus, lake), dedup]
        return jobs

    def adapt(self, part: Job, lake: LakeView) -> Job | Outcome:
        if part.name == "lexicon":
            named = [getattr(each, "lexicon", None) for each in self.parts if each.name == "score"]
            if all(named) or not wants_learning(lake, self._corpora(lake)):
                return Outcome(describe(find_lexicon(lake, self.langs.lang_pair, named[0])), skipped=True)
        if part.name == "export" and (thresholds := self._thresholds(lake)):
            return self._part("export", scorer=self.scorer, min_score=thresholds, out=self.out)
        return part

    def describe_part(self, part: Job, outcome: Outcome) -> str:
        return outcome.summary if part.name in ("lexicon", "report", "export") else ""

    def run(self, runner: Runner) -> Outcome:
        corpora, thresholds = self._corpora(runner.lake), self._thresholds(runner.lake)
        return Outcome(curation_summary(runner.reader, corpora, self.scorer, thresholds, bool(self.out)))

    def _renewed_scores(self, dedup: CuratingJob, lake: LakeView) -> Iterator[Job]:
        scorer, stale = str(dedup.settings().get("scorer", PUBLISHER)), defaultdict[str, list[str]](list)
        for key in dedup.corpus_keys(lake) if scorer != PUBLISHER else []:
            if (scores := lake.get(SCORES, (*key, scorer))) and scores.stale:
                stale[scores.facts.flags].append(key.corpus)
        for flags, names in stale.items():
            before = parse_flags(job_named("score"), shlex.split(flags))
            if scorer == self.scorer:
                yield from self._score_all(names, lake)
            elif "file" not in before.model_fields_set:  # A file's scores are for the corpus as it was.
                yield self._part("score", **before.given(type(before)), corpus=names)

    def _score_all(self, names: list[str], lake: LakeView) -> Sequence[Job]:
        return self._part("score", **self.given(ScorerOptions), scorer=self.scorer, corpus=names).recall(lake)

    def _check_scorer(self) -> None:
        self.check_options_of(self.scorer)
        if self.min_score is not None and not self.scorer:
            raise ValueError("--min-score goes with --scorer")

    def _ingest(self, names: list[str]) -> Job:
        corpus = self.corpus if self.corpus_per_file else names[0]
        return self._part("ingest", **self.given(InputOptions), corpus=corpus)

    def _part(self, name: str, /, **options: object) -> Job:
        def spell(key: str) -> str:
            return "--report" if (name, key) == ("report", "out") else f"--{key.replace('_', '-')}"

        if issubclass(kind := job_named(name), RememberingJob):
            forgotten = [option for option in self.forget if option.replace("-", "_") in kind.remembers]
            options |= {"reset": self.reset, "forget": forgotten}
        if "corpus" not in options:
            options["corpus"] = self._names
        return build(name, {"lake": self.lake, "langs": self.langs} | options, spell)

    def _corpora(self, lake: LakeView) -> list[Corpus]:
        return select_corpora(lake, self.langs.lang_pair, self._names)

    def _thresholds(self, lake: LakeView) -> dict[str, float]:
        """By corpus, the least score that the export takes."""
        if self.min_score is not None:
            return dict.fromkeys(self._names, self.min_score)
        scored = (lake.get(SCORES, (self.langs.lang_pair, name, self.scorer or "")) for name in self._names)
        return {each.key.corpus: each.facts.threshold for each in scored if each and each.facts.threshold is not None}

    @cached_property
    def _names(self) -> list[str]:
        return self._names_in(None)

    def _names_in(self, lake: LakeView | None) -> list[str]:
        if not (names := [self.corpus] if self.corpus else corpus_names(self, lake)):
            raise UserError(f"{' '.join(self.files)} holds no file to name the corpus after. Give --corpus.")
        return names


if __name__ == "__main__":
    submit(Curate)
