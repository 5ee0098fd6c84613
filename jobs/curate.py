"""`bitextlake curate`"""

from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.checks.options import CheckOptions
from bitextlake.dedup.options import MatchOptions
from bitextlake.errors import UserError
from bitextlake.export.options import OUT_HELP, ExportOptions
from bitextlake.frame.discovery import build
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName, PathText
from bitextlake.ingest.options import InputOptions

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Curate(MatchOptions, CheckOptions, InputOptions, Job):
    """Ingest, check and deduplicate a corpus, compare it with the others, and report.

    With --out, the kept pairs are exported too. Steps whose inputs and options are
    unchanged are skipped.
    """

    name = "curate"

    corpus: CorpusName | None = Field(None, description="The name of the corpus. By default, that of its file.")
    out: PathText | None = Field(None, description=f"Also export the kept pairs. {OUT_HELP}")
    report: PathText | None = Field(None, description="The HTML report. By default, one in the lake's reports folder.")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.export.destination import Destination
        from bitextlake.ingest.inputs import find_inputs
        from bitextlake.storage.locate import locate

        for step in self._steps():
            step.preflight(lake)
            if isinstance(step, ExportOptions):
                files = [file.location for source in find_inputs(self).sources for file in source.files]
                Destination(step).check(lake, [*files, *map(locate, self.files)])

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.corpora import select_corpora
        from bitextlake.lake.summary import curation_summary

        said = {step.name: runner.run(step).summary for step in self._steps()}
        corpora = select_corpora(runner.lake, self.langs.lang_pair, self._names())
        files = "\n".join(said[name] for name in ("report", "export") if name in said)
        return Outcome("\n\n".join([*(curation_summary(runner.lake, corpus) for corpus in corpora), files]))

    def _steps(self) -> list[Job]:
        names = self._names()
        scope = {"lake": self.lake, "langs": self.langs, "corpus": names}
        steps: dict[str, dict[str, object]] = {
            "ingest": self.given(InputOptions) | {"corpus": self.corpus if self.corpus_per_file else names[0]},
            "check": self.given(CheckOptions),
            "dedup": self.given(MatchOptions),
            "overlap": {},
            "report": {"out": self.report},
        }
        if self.out:
            steps["export"] = {"out": self.out}
        return [build(name, scope | options, lambda key: f"--{key}") for name, options in steps.items()]

    def _names(self) -> list[str]:
        from bitextlake.formats.names import corpus_name
        from bitextlake.ingest.inputs import find_inputs
        from bitextlake.storage.locate import locate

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
    Curate.main()
