"""What people's labels say, and the scorer that was learned from them."""

from collections import defaultdict
from typing import Any

from bitextlake.audit.audits import Audit
from bitextlake.audit.remarks import stored_comments
from bitextlake.audit.summary import AuditTables
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.scoring.quality.store import fit_grid

DETAILED_CURVES = 8


def gather(subject: Subject) -> dict[str, Any] | None:
    state, by_name, found = subject.lake.state, defaultdict(list), []
    for audit in map(Audit, subject.slices("audit_items")):
        by_name[audit.name].append(audit)
    for audits in by_name.values():
        tables = AuditTables(state, audits)
        with_results = [a for a in audits if (made := state.get("audit_results", a.made.key)) and not made.stale]
        rows = {f"{corpus} ({langs})": shares["good"] for (langs, corpus), shares in tables.shares.items()}
        good = [(name, 100 * row["share"], 100 * row["ci_low"], 100 * row["ci_high"]) for name, row in rows.items()]
        found.append(
            {
                "name": tables.name,
                "pending": [audit.lang_pair for audit in audits if audit not in with_results],
                "old": [audit.lang_pair for audit in with_results if _has_old_results(subject, audit)],
                "comments": stored_comments(subject.lake, audits),
                "directions": {audit.lang_pair: audit.details["direction"] for audit in audits},
                "grids": tables.grids(),
                "plot": good and plots.estimates(good, "good pairs, %"),
                "curves": [
                    (tables.curve(key), _curve(tables.curves[key], key[2]))
                    for key in list(tables.curves)[:DETAILED_CURVES]
                ],
            }
        )
    models = subject.slices("quality_models")
    return {"audits": found, "fit": models and fit_grid(models)} if found else None


def _has_old_results(subject: Subject, audit: Audit) -> bool:
    """Annotators have gone on since, or the results were made without counting everyone's flags."""
    has_new_answers = any(made.key[:2] == audit.made.key for made in subject.uncollected_labels)
    return has_new_answers or not subject.lake.state.get("audit_remarks", audit.made.key)


def _curve(rows: list[dict[str, Any]], scorer: str) -> str:
    def percent(name: str) -> list[float]:
        return [100 * row[name] for row in rows]

    series = {
        "pairs left": [100 * row["pairs"] / max(rows[0]["pairs"], 1) for row in rows],
        "precision": percent("precision"),
    }
    band = (percent("ci_low"), percent("ci_high"))
    return plots.against_band([row["threshold"] for row in rows], series, band, f"least {scorer} score", "percent")


SECTION = Section("Human audit", 27, gather, needs_corpora=False)
