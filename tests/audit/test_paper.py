"""Table 4 of van Noord et al. (2025) gives their Table 6."""

import pytest

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit, Item
from bitextlake.audit.judged import JudgedAudit
from bitextlake.audit.results import label_shares
from bitextlake.audit.scheme import load_scheme
from bitextlake.audit.summary import AuditTables
from bitextlake.audit.tables import AUDIT_RESULTS, AuditFacts
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Output, Runner, Step, Target
from bitextlake.lake.runner import Policy

# Reasonable translations among 200, for bg bs hr is mk mt cnr sl sq sr tr.
REASONABLE = {
    "CCAligned": [70, 82, 31, 59, 72, None, None, 93, 21, 66, 69],
    "CCMatrix": [86, None, 64, 60, 83, None, None, 107, 31, 94, 79],
    "MaCoCuV1": [75, None, 72, 118, 122, 127, None, 116, None, None, 22],
    "MaCoCuV2": [111, 142, 130, 152, 141, 155, 111, 165, 66, 143, 91],
    "ParaCrawl": [101, None, 92, 84, None, 97, None, 130, None, None, None],
}


def judged(at):
    counts = {corpus: found[at] for corpus, found in REASONABLE.items() if found[at]}
    corpora = {corpus: {"fingerprint": "", "sizes": {0: 10**6}} for corpus in counts}
    audit = Audit(str(at), "paper", "", AuditFacts(scheme=load_scheme("paper"), direction=str(at), corpora=corpora))
    items = [Item(f"{corpus}{n}", corpus, n, "", "") for corpus in counts for n in range(200)]
    labels = [Label(item=item.item, label="RT" if item.pair_id < counts[item.corpus] else "MA") for item in items]
    return JudgedAudit(audit, items, [("only", label) for label in labels], 0)


class StoreShares(Step):
    def __init__(self, audits):
        self.audits = audits

    def plan(self, lake):
        return [Target(AUDIT_RESULTS, each.audit.key) for each in self.audits]

    def compute(self, due, inputs):
        output = Output()
        for target, labelled in zip(due, self.audits, strict=True):
            output.add(target, AUDIT_RESULTS.facts(rows=list(label_shares(labelled, [])), precision=0.9))
        yield output


def test_the_averages_over_languages(tmp_path):
    runner, audits = Runner(locate(str(tmp_path)), Policy()), [judged(at) for at in range(11)]
    runner.refresh()
    runner.make(StoreShares(audits))

    tables = AuditTables(runner.lake, [each.audit for each in audits])
    grid = next(grid for grid in tables.grids() if "averaged" in grid.title)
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
