"""`bitextlake curate`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pydantic import Field, FiniteFloat, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, PathText, ScorerName
from bitextlake.checks.options import CheckOptions
from bitextlake.corpus.choosing.options import OUT_HELP
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.scoring.options import ScorerOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.base.keys import Key
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.corpus.unfinished import CurationStep
    from bitextlake.lake.lake import Lake


class Curate(ScorerOptions, MatchOptions, CheckOptions, InputOptions, Job):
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

    def curation_steps(self, key: "Key") -> list["CurationStep"]:
        """Without --corpus, its corpora are known only once it runs, and then its own steps mark them."""
        return [step for job in self._steps() for step in job.curation_steps(key)] if self.corpus == key[1] else []

    def preflight(self, lake: "Lake") -> None:
        for step in self._steps():
            step.preflight(lake)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.app.position import at_step
        from bitextlake.corpus.corpora import select_corpora
        from bitextlake.curation.summary import curation_summary
        from bitextlake.scoring.lexicons.store import describe, find_lexicon, wants_learning

        lake, steps, said = runner.store, self._steps(), dict[str, str]()
        for index, step in enumerate(steps):
            corpora = select_corpora(lake, self.langs.lang_pair, self._names()) if said else []
            if step.name == "lexicon" and (self.lexicon or not wants_learning(lake.state, corpora)):
                said[step.name] = describe(find_lexicon(lake.state, self.langs.lang_pair, self.lexicon))
                continue
            if step.name == "export":
                step = self._export(corpora, lake)
            with at_step(self, steps, index):
                said[step.name] = runner.run(step).summary
        summary = curation_summary(runner.reader, corpora, self.scorer, self._thresholds(lake, corpora), bool(self.out))
        files = "\n".join(said[name] for name in ("lexicon", "report", "export") if name in said)
        return Outcome(f"{summary}\n\n{files}")

    def _steps(self) -> list[Job]:
        names = self._names()
        steps: dict[str, dict[str, object]] = {
            "ingest": self.given(InputOptions) | {"corpus": self.corpus if self.corpus_per_file else names[0]},
            "check": self.given(CheckOptions),
            "dedup": self.given(MatchOptions),
        }
        if self.scorer == "lexacc" and not self.scorer_plugin:
            steps["lexicon"] = {}
        if self.scorer:
            where = {"where": "kept"} if self.scorer != "publisher" else {}
            steps["score"] = self.given(ScorerOptions) | {"scorer": self.scorer, **where}
            steps["bucket"] = {"scorer": self.scorer} | (
                {} if self.scorer in ("lexacc", "labse") else {"quantiles": 10}
            )
        steps |= {"overlap": {}, "report": {"out": self.report}}
        if self.out:
            steps["export"] = {"out": self.out}
        return [self._step(name, names, options) for name, options in steps.items()]

    def _step(self, name: str, corpora: list[str], options: dict[str, object]) -> Job:
        return build(
            name, {"lake": self.lake, "langs": self.langs, "corpus": corpora} | options, lambda key: f"--{key}"
        )

    def _export(self, corpora: Sequence["Corpus"], lake: "Lake") -> Job:
        least = self._thresholds(lake, corpora)
        options: dict[str, object] = {"scorer": self.scorer, "min_score": least} if least else {}
        return self._step("export", [corpus.name for corpus in corpora], options | {"out": self.out})

    def _thresholds(self, lake: "Lake", corpora: Sequence["Corpus"]) -> dict[str, float]:
        return {corpus.name: least for corpus in corpora if (least := self._threshold(lake, corpus)) is not None}

    def _threshold(self, lake: "Lake", corpus: "Corpus") -> float | None:
        scores = lake.state.get("scores", (*corpus.key, self.scorer or ""))
        return scores.details["threshold"] if scores and self.min_score is None else self.min_score

    def _names(self) -> list[str]:
        from bitextlake.curation.ingest.inputs import find_inputs
        from bitextlake.engine.storage.locate import locate
        from bitextlake.formats.names import corpus_name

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
