"""Table 4 of van Noord et al. (2025) gives their Table 6."""

import pytest

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit
from bitextlake.audit.labels import Judged
from bitextlake.audit.results import label_shares, samples_of
from bitextlake.audit.scheme import load_scheme
from bitextlake.audit.summary import AuditTables
from bitextlake.lake.state import SliceRecord, State

# Reasonable translations among 200, for bg bs hr is mk mt cnr sl sq sr tr.
REASONABLE = {
    "CCAligned": [70, 82, 31, 59, 72, None, None, 93, 21, 66, 69],
    "CCMatrix": [86, None, 64, 60, 83, None, None, 107, 31, 94, 79],
    "MaCoCuV1": [75, None, 72, 118, 122, 127, None, 116, None, None, 22],
    "MaCoCuV2": [111, 142, 130, 152, 141, 155, 111, 165, 66, 143, 91],
    "ParaCrawl": [101, None, 92, 84, None, 97, None, 130, None, None, None],
}


def test_the_averages_over_languages():
    state, audits = State(), []
    for at in range(11):
        counts = {corpus: found[at] for corpus, found in REASONABLE.items() if found[at]}
        details = {"scheme": load_scheme("paper").model_dump(), "population": "released", "direction": str(at)}
        details["imported"], details["corpora"] = False, {corpus: {"sizes": {"0": 10**6}} for corpus in counts}
        audits.append(
            audit := Audit(SliceRecord(table="audit_items", key=(str(at), "paper"), fingerprint="", details=details))
        )
        labels = [(corpus, "RT" if n < count else "MA") for corpus, count in counts.items() for n in range(200)]
        judged = [
            Judged({"item": "", "corpus": corpus, "stratum": 0}, {}, Label(item="", label=label))
            for corpus, label in labels
        ]
        rows = [row for found in samples_of(audit, judged).items() for row in label_shares(audit, *found, [])]
        made = SliceRecord(
            table="audit_results", key=audit.made.key, fingerprint="", details={"rows": rows, "precision": 0.9}
        )
        state.slices[made.name] = made

    grid = next(grid for grid in AuditTables(state, audits).grids() if "averaged" in grid.title)
    shared, every = (
        {row[0]: (row[1], row[grid.headers.index("RT")]) for row in part} for part in (grid.rows[1:6], grid.rows[7:])
    )
    assert [(every[name][0], round(every[name][1] + 1e-9, 1)) for name in ("CCAligned", "CCMatrix")] == [
        (9, 31.3),
        (8, 37.8),
    ]
    assert [every[name][1] for name in ("MaCoCuV1", "MaCoCuV2", "ParaCrawl")] == pytest.approx(
        [46.4, 63.7, 51.1], abs=1
    )
    assert shared["CCAligned"] == (4, pytest.approx(31.6, abs=0.05))
