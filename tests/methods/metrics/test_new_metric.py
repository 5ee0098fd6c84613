"""A metric is one new file."""

import pytest

from tests.later_release import run_with
from tests.samples import PAIRS

METRIC = """
import numpy as np
from pydantic import Field

from bitextlake.base.options import Options
from bitextlake.methods.metrics.metric import Metric


class GapOptions(Options):
    gap_cost: int = Field(1, description="What a character too many or too few costs.")


class LengthGap(Metric):
    name, title, lower_is_better = "gap", "Length gap", True
    options = GapOptions

    def __init__(self, options, language, references):
        self._cost, self.signature = options.gap_cost, f"cost:{options.gap_cost}"

    def statistics(self, segments):
        return np.array([[self._cost * abs(len(s.hypothesis) - len(s.references[0])), 1] for s in segments], float)
"""


def test_it_is_listed_scores_with_its_own_option_and_ranks_its_own_way(work):
    work.run("ingest --langs en-de --corpus news --role test", work.write("news.tsv", PAIRS))
    for name, tail in (("far", " xxx"), ("near", "x")):
        work.write(name, "".join(f"{reference}{tail}\n" for _, reference in PAIRS))
    evaluation, report, usage = run_with(
        work,
        "bitextlake.methods.metrics",
        METRIC,
        "evaluate --testset news --metric gap --gap-cost 2 --hypotheses far near",
        "report --out report.html",
        "evaluate --help",
    )
    assert (evaluation.code, report.code) == (0, 0), evaluation.err + report.err
    assert dict(work.rows("metrics", "system", "score", metric="gap")) == pytest.approx({"far": 8, "near": 2})
    assert "Length gap: cost:2" in " ".join(evaluation.out.split())
    said = " ".join(usage.out.split())
    assert "comet, gap. By default bleu and chrf." in said
    assert "What a character too many or too few costs." in said
    assert "paired bootstrap against near" in (work.folder / "report.html").read_text("utf-8")
