"""`bitextlake audit export`"""

from functools import cache, partial
from typing import Annotated, Literal

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.audits import Audit, batch_of, items_of, select_audits
from bitextlake.audit.judged import judged_audits
from bitextlake.audit.labels import CollectAnswers
from bitextlake.audit.options import AuditScope
from bitextlake.audit.sheets import FAILED_WIDTHS, as_sheet, failed_lines, for_keops
from bitextlake.audit.tables import AUDIT_ITEMS
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.options import Metavar, PathText
from bitextlake.corpus.files.handouts import hand_out
from bitextlake.engine.storage.locate import locate
from bitextlake.formats.xlsx import workbook
from bitextlake.lake import Runner


class AuditExport(AuditScope, Job):
    """Write each annotator's pairs as a spreadsheet, or for KEOPS. A file that was edited is never overwritten."""

    name = "audit export"
    reads = ("audit_items", "labels")
    writes = ("labels",)

    out: Annotated[PathText, Metavar("FOLDER")] = Field(description="The folder for the files.")
    format: Literal["xlsx", "keops"] = Field("xlsx", description="A sheet with the instructions, or KEOPS's TSV.")
    failed: bool = Field(False, description="For a test set: write the lines that failed, to be translated again.")

    def run(self, runner: Runner) -> Outcome:
        audits, lines, is_new = select_audits(runner.lake, self.audit, self.lang_pair), [], False
        if self.failed:
            return self._failed(runner, audits)
        if any(audit.facts.imported for audit in audits):
            raise UserError(f"{audits[0].name} was imported with its labels, so it has nothing to hand out.")
        items = cache(lambda: items_of(runner.reader, (audit.key for audit in audits)))

        def content(audit: Audit, annotator: str) -> bytes:
            batch = batch_of(items()[audit.key], annotator)
            return for_keops(batch) if self.format == "keops" else as_sheet(batch, audit.scheme, audit.facts.direction)

        for audit in audits:
            ending, files = "tsv" if self.format == "keops" else "xlsx", {}
            for annotator, count in audit.facts.annotators.items():
                file = locate(self.out) / f"{audit.name}.{audit.lang_pair}.{annotator}.{ending}"
                files[file] = partial(content, audit, annotator)
                lines.append(f"{count:,} pairs for {annotator} are in {file}")
            is_new |= hand_out(runner, runner.lake.one(AUDIT_ITEMS, audit.key), files)
        return Outcome("\n".join(lines), {"files": len(lines)}, not is_new)

    def _failed(self, runner: Runner, audits: list[Audit]) -> Outcome:
        if any(audit.facts.population != "test" for audit in audits) or self.format != "xlsx":
            raise UserError("--failed is for the audit of a test set, and writes xlsx.")
        runner.make(CollectAnswers(audits))
        lines = []
        for labelled in judged_audits(runner.reader, audits, 0):
            audit, rows = labelled.audit, failed_lines(labelled)
            lines.append(f"{audit}: {len(rows):,} of {len(labelled.judged):,} labelled lines failed.")
            if rows:  # More labels make another file, beside the one that a translator may be working on.
                file = locate(self.out) / f"{audit.name}.{audit.facts.direction}.failed.{fingerprint(rows)[:6]}.xlsx"
                sheets = {file: partial(workbook, FAILED_WIDTHS, rows)}
                hand_out(runner, runner.lake.one(AUDIT_ITEMS, audit.key), sheets)
                lines[-1] += f" They are in {file}"
        return Outcome("\n".join(lines))


if __name__ == "__main__":
    submit(AuditExport)
