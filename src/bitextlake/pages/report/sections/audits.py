"""What people's labels say, and the scorer that was learned from them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bitextlake.audit.audits import Audit, all_audits
from bitextlake.audit.labels import uncollected_answers
from bitextlake.audit.remarks import stored_comments
from bitextlake.audit.summary import AuditTables
from bitextlake.audit.tables import AUDIT_REMARKS, AUDIT_RESULTS, Threshold
from bitextlake.lake import LakeView
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject
from bitextlake.scoring.quality.store import fit_grid
from bitextlake.scoring.quality.tables import QUALITY_MODELS

DETAILED_CURVES = 8


def gather(subject: Subject) -> dict[str, Any] | None:
    lake, by_name, shown = subject.lake, defaultdict(list), []
    for audit in (audit for audit in all_audits(lake) if audit.lang_pair in subject.lang_pairs):
        by_name[audit.name].append(audit)
    for audits in by_name.values():
        tables = AuditTables(lake, audits)
        good = [
            (f"{key.corpus} ({key.lang_pair})", 100 * share, 100 * low, 100 * high)
            for key, (share, low, high) in tables.good.items()
        ]
        shown.append(
            {
                "name": tables.name,
                "pending": [audit.lang_pair for audit in audits if not lake.current(AUDIT_RESULTS, audit.key)],
                "old": [audit.lang_pair for audit in audits if _has_old_results(lake, audit)],
                "comments": stored_comments(lake, audits),
                "directions": {audit.lang_pair: audit.facts.direction for audit in audits},
                "grids": tables.grids(),
                "plot": good and plots.estimates(good, "good pairs, %"),
                "curves": [
                    (tables.curve(key), _curve(tables.curves[key], key.scorer))
                    for key in list(tables.curves)[:DETAILED_CURVES]
                ],
            }
        )
    models = [model for model in lake.all(QUALITY_MODELS) if model.key.lang_pair in subject.lang_pairs]
    return {"audits": shown, "fit": models and fit_grid(models)} if shown else None


def _has_old_results(lake: LakeView, audit: Audit) -> bool:
    """Annotators have gone on since, or the results were made without counting everyone's flags."""
    if not lake.current(AUDIT_RESULTS, audit.key):
        return False
    return bool(uncollected_answers(lake, [audit])) or not lake.get(AUDIT_REMARKS, audit.key)


def _curve(rows: Sequence[Threshold], scorer: str) -> str:
    series = {
        "pairs left": [100 * row.pairs / max(rows[0].pairs, 1) for row in rows],
        "precision": [100 * row.precision for row in rows],
    }
    band = ([100 * row.ci_low for row in rows], [100 * row.ci_high for row in rows])
    return plots.against_band([row.threshold for row in rows], series, band, f"least {scorer} score", "percent")


SECTION = Section("Human audit", 27, gather, needs_corpora=False)
