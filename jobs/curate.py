"""`bitextlake curate`"""

from functools import cached_property
from typing import Self

from pydantic import Field, FiniteFloat, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Chain, Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, PathText, ScorerName
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.choosing.options import OUT_HELP
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.tables import SCORES
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.curation.summary import curation_summary
from bitextlake.engine.storage.locate import locate
from bitextlake.formats.names import corpus_name
from bitextlake.lake.runner import Runner
from bitextlake.lake.view import LakeView
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.scoring.lexicons.store import describe, find_lexicon, wants_learning
from bitextlake.scoring.options import ScorerOptions


class Curate(ScorerOptions, MatchOptions, CheckOptions, InputOptions, Chain):
    """Ingest, check and deduplicate a corpus, compare it with the others, and report.

    With --scorer, it also scores whether each pair is a translation. With --out, the kept
    pairs are exported too. Steps whose inputs and options are unchanged are skipped.
    """

    name = "curate"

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
    def _has_a_scorer(self) -> Self:
        self.check_options_of(self.scorer)
        if self.min_score is not None and not self.scorer:
            raise ValueError("--min-score goes with --scorer")
        return self

    def curation_steps(self) -> list[CurationStep]:
        """Without --corpus, its corpora are known only once it runs, and then its own parts mark them."""
        return [step for part in self.parts for step in part.curation_steps()] if self.corpus else []

    @cached_property
    def parts(self) -> list[Job]:
        ingested = {"corpus": self.corpus if self.corpus_per_file else self._names[0]}
        parts = [
            self._part("ingest", **self.given(InputOptions), **ingested),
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

    def adapt(self, part: Job, lake: LakeView) -> Job | Outcome:
        if part.name == "lexicon" and (self.lexicon or not wants_learning(lake, self._corpora(lake))):
            return Outcome(describe(find_lexicon(lake, self.langs.lang_pair, self.lexicon)), skipped=True)
        if part.name == "export" and (thresholds := self._thresholds(lake)):
            return self._part("export", scorer=self.scorer, min_score=thresholds, out=self.out)
        return part

    def describe_part(self, part: Job, outcome: Outcome) -> str:
        return outcome.summary if part.name in ("lexicon", "report", "export") else ""

    def run(self, runner: Runner) -> Outcome:
        corpora, thresholds = self._corpora(runner.lake), self._thresholds(runner.lake)
        return Outcome(curation_summary(runner.reader, corpora, self.scorer, thresholds, bool(self.out)))

    def _part(self, name: str, /, **options: object) -> Job:
        def spell(key: str) -> str:
            return "--report" if (name, key) == ("report", "out") else f"--{key.replace('_', '-')}"

        return build(name, {"lake": self.lake, "langs": self.langs, "corpus": self._names} | options, spell)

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
        if self.corpus:
            return [self.corpus]
        found = find_inputs(self)
        if not found.sources:
            raise UserError(f"{' '.join(self.files)} holds no file to name the corpus after. Give --corpus.")
        if self.corpus_per_file:
            return list(found.by_corpus())
        # A folder names its corpus even while it holds one file, so that the name stays as it fills.
        first, path = found.sources[0].files[0], locate(self.src or self.files[0])
        stat = path.stat()
        name = corpus_name(path.name if stat and stat.is_folder else first.name, keep_languages=True)
        if not name:
            raise UserError(f"{first.name!r} gives no name for the corpus. Give one with --corpus.")
        return [name]


if __name__ == "__main__":
    submit(Curate)
