"""`bitextlake audit export`"""

from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.audit.options import AuditScope
from bitextlake.base.errors import UserError
from bitextlake.base.options import Metavar, PathText

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.audit.audits import Audit
    from bitextlake.lake.lake import Lake


class AuditExport(AuditScope, Job):
    """Write each annotator's pairs as a spreadsheet, or for KEOPS. A file that was edited is never overwritten."""

    name = "audit export"
    reads = ("audit_items", "labels")
    writes = ("labels",)

    out: Annotated[PathText, Metavar("FOLDER")] = Field(description="The folder for the files.")
    format: Literal["xlsx", "keops"] = Field("xlsx", description="A sheet with the instructions, or KEOPS's TSV.")
    failed: bool = Field(False, description="For a test set: write the lines that failed, to be translated again.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.audit.audits import items_of, select_audits
        from bitextlake.audit.sampling import batch_of
        from bitextlake.audit.sheets import as_sheet, for_keops
        from bitextlake.corpus.files.handouts import hand_out
        from bitextlake.engine.storage.locate import locate

        lake, folder, lines, is_new = runner.store, locate(self.out), [], False
        audits = select_audits(lake, self.audit, self.lang_pair)
        if self.failed:
            return self._failed(lake, audits)
        if any(audit.details["imported"] for audit in audits):
            raise UserError(f"{audits[0].name} was imported with its labels, so it has nothing to hand out.")
        items = cache(lambda: items_of(lake, audits))

        def content(audit: "Audit", annotator: str) -> bytes:
            batch = batch_of(items()[audit.made.key], annotator)
            return (
                for_keops(batch)
                if self.format == "keops"
                else as_sheet(batch, audit.scheme, audit.details["direction"])
            )

        for audit in audits:
            ending, counts = "tsv" if self.format == "keops" else "xlsx", audit.details["annotators"]
            files = {name: folder / f"{audit.name}.{audit.lang_pair}.{name}.{ending}" for name in counts}
            is_new |= hand_out(
                lake.runner, audit.made, {file: partial(content, audit, name) for name, file in files.items()}
            )
            lines += [f"{counts[name]:,} pairs for {name} are in {file}" for name, file in files.items()]
        return Outcome("\n".join(lines), {"files": len(lines)}, not is_new)

    def _failed(self, lake: "Lake", audits: list["Audit"]) -> Outcome:
        """A line fails if any annotator failed it."""
        from bitextlake.audit.labels import collect_answers, judged_items
        from bitextlake.base.fingerprints import fingerprint
        from bitextlake.corpus.files.handouts import hand_out
        from bitextlake.engine.storage.locate import locate
        from bitextlake.formats.xlsx import workbook

        if any(audit.details["population"] != "test" for audit in audits) or self.format != "xlsx":
            raise UserError("--failed is for the audit of a test set, and writes xlsx.")
        collect_answers(lake, audits)
        judged, lines = judged_items(lake, audits, 0), []
        widths = {"id": 7, "source": 60, "translation": 60, "earlier translation": 60, "labels": 8, "comments": 30}
        for audit in audits:
            rows = []
            for each in sorted(judged[audit.made.key], key=lambda each: each.item["pair_id"]):
                labels = [str(found.label) for found in each.labels.values()]
                if not set(labels) <= set(audit.scheme.good):
                    remarks = ", ".join(labels), " ".join(found.comment for found in each.labels.values()).strip()
                    rows.append([str(each.item["pair_id"]), each.item["src"], "", each.item["tgt"], *remarks])
            # More labels make another file, beside the one that a translator may be working on.
            file = locate(self.out) / f"{audit.name}.{audit.details['direction']}.failed.{fingerprint(rows)[:6]}.xlsx"
            if rows:
                hand_out(lake.runner, audit.made, {file: partial(workbook, widths, rows)})
            counted = f"{audit}: {len(rows):,} of {len(judged[audit.made.key]):,} labelled lines failed."
            lines.append(counted + f" They are in {file}" * bool(rows))
        return Outcome("\n".join(lines))


if __name__ == "__main__":
    submit(AuditExport)
