"""`bitextlake curate`"""

import re
from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.dedup.options import MatchOptions
from bitextlake.errors import UserError
from bitextlake.export.options import OUT_HELP
from bitextlake.frame.discovery import build
from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName, PathText
from bitextlake.ingest.options import InputOptions

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Curate(MatchOptions, InputOptions, Job):
    """Ingest a corpus, deduplicate it, compare it with the others, and export it if asked.

    Steps whose inputs and options are unchanged are skipped.
    """

    name = "curate"

    corpus: CorpusName | None = Field(None, description="The name of the corpus. By default, the first file's.")
    out: PathText | None = Field(None, description=f"Also export the kept pairs. {OUT_HELP}")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.export.destination import Destination
        from bitextlake.storage.locate import locate

        for step in self._steps():
            step.preflight(lake)
        if self.out:
            inputs = [locate(path) for path in (*self.files, self.src, self.tgt) if path]
            Destination(self.out, self.langs, None).check(lake, inputs)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.corpora import select_corpora
        from bitextlake.lake.summary import curation_summary

        outcomes = {step.name: runner.run(step) for step in self._steps()}
        corpora = select_corpora(runner.lake, self.langs.lang_pair, [self._name()])
        runner.settle(corpora)
        parts = [curation_summary(runner.lake, corpus) for corpus in corpora]
        return Outcome("\n\n".join([*parts, outcomes["export"].summary] if self.out else parts))

    def _steps(self) -> list[Job]:
        scope = {"lake": self.lake, "langs": self.langs, "corpus": self._name()}
        steps = {"ingest": self.given(InputOptions), "dedup": self.given(MatchOptions), "overlap": {}}
        if self.out:
            steps["export"] = {"out": self.out}
        return [build(name, options | scope, lambda key: f"--{key}") for name, options in steps.items()]

    def _name(self) -> str:
        if self.corpus:
            return self.corpus
        file = (self.src or self.files[0]).rstrip("/").rpartition("/")[2]
        stem = re.sub(r"(\.[a-z]{2,7})?(\.(gz|bz2|xz|zst|zip))?$", "", file, count=1, flags=re.IGNORECASE)
        name = re.sub(r"[^\w.+-]+", "_", stem).strip("_.+-")[:64]
        if not name:
            raise UserError(f"{file!r} gives no name for the corpus. Give one with --corpus.")
        return name


if __name__ == "__main__":
    Curate.main()
