"""`bitextlake report`"""

from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import PathText, Scope
from bitextlake.base.progress import note

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.engine.storage.location import Location
    from bitextlake.lake.lake import Lake


class Report(Scope, Job):
    """Write what the lake knows about its corpora and systems as one HTML file that works offline."""

    name = "report"
    reads = (
        "pairs",
        "checks",
        "failures",
        "duplicates",
        "corpus_stats",
        "overlap",
        "buckets",
        "oov",
        "gold_results",
        "scores",
        "metrics",
        "experiments",
        "recommendations",
        "audit_results",
        "audit_remarks",
        "quality_models",
        "candidates",
        "validations",
    )
    recorded = True

    out: PathText | None = Field(None, description="The HTML file. By default, one in the lake's reports folder.")

    @field_validator("out")
    @classmethod
    def _is_html(cls, out: str | None) -> str | None:
        if out and not out.lower().endswith((".html", ".htm")):
            raise ValueError("the name of a report must end in .html")
        return out

    def preflight(self, lake: "Lake") -> None:
        self._file(lake)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.corpora import all_corpora, select_corpora
        from bitextlake.corpus.files.staging import write_file
        from bitextlake.corpus.unfinished import unfinished_message
        from bitextlake.corpus.verdicts import refuse_stale
        from bitextlake.pages.report.page import is_current, render
        from bitextlake.pages.report.section import Subject

        lake = runner.store
        sets = [] if self.corpus else [*lake.state.of_table("testsets"), *lake.state.of_table("candidates")]
        tested = {made.key[0] for made in sets if self.lang_pair in (None, made.key[0])}
        has_corpora = any(self.lang_pair in (None, corpus.lang_pair) for corpus in all_corpora(lake))
        corpora = select_corpora(lake, self.lang_pair, self.corpus) if has_corpora or not tested else []
        unfinished = {corpus.key: text for corpus in corpora if (text := unfinished_message(lake.state, corpus))}
        for message in unfinished.values():
            note(f"Unfinished, and left out of the figures: {message}")
        corpora = [corpus for corpus in corpora if corpus.key not in unfinished]
        refuse_stale(lake.state, corpora)
        runner.settle(corpora)
        lang_pairs = tested | {corpus.lang_pair for corpus in corpora}
        file, subject = self._file(lake), Subject(lake, corpora, lang_pairs, list(unfinished.values()))
        skipped = is_current(file, subject)
        if not skipped:
            write_file(file, render(subject).encode())
        return Outcome(f"The report is {file}", {"corpora": len(corpora)}, skipped)

    def _file(self, lake: "Lake") -> "Location":
        from bitextlake.corpus.files.guard import REPORTS, FileGuard
        from bitextlake.engine.storage.locate import locate
        from bitextlake.pages.report.page import is_report

        name = ".".join(filter(None, [self.corpus[0] if len(self.corpus) == 1 else "", self.lang_pair])) or "lake"
        folder = lake.root / REPORTS if lake.is_writable else locate(".")
        file = locate(self.out) if self.out else folder / f"{name}.html"
        FileGuard(lake).check(file, is_report=True, holds_report=is_report(file))
        return file


if __name__ == "__main__":
    submit(Report)
