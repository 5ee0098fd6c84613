from tests.later_release import run_with
from tests.samples import PAIRS

SCORER = """
import pyarrow.compute as pc
from pydantic import Field

from bitextlake.base.options import Options
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer


class BrevityOptions(Options):
    usual_chars: int = Field(40, description="For brevity: the usual length.")


class Brevity(ShippedScorer):
    name, options, threshold = "brevity", BrevityOptions, 1.0

    @classmethod
    def create(cls, lake, lang_pair, options):
        scorer = cls(lang_pair)
        scorer.identity = scorer.usual = options.usual_chars
        return scorer

    def score(self, sources, targets):
        return Scores(self.usual / pc.utf8_length(sources).to_numpy())
"""


def test_a_scorer_is_one_new_file_with_its_options(work):
    work.write("web.tsv", PAIRS)
    usual = sorted(len(source) for source, _ in PAIRS)[1]
    curate, misplaced, usage = run_with(
        work,
        "bitextlake.scoring.scorers",
        SCORER,
        f"curate web.tsv --langs en-de --scorer brevity --usual-chars {usual} --out clean.tsv",
        "score --scorer lexacc --usual-chars 3",
        "score --help",
    )
    assert curate.code == 0, curate.err
    assert work.rows("scores", "score") == [round(usual / len(source), 6) for source, _ in PAIRS]
    assert work.lines("clean.tsv") == ["\t".join(pair) for pair in PAIRS if len(pair[0]) <= usual]
    assert "--usual-chars goes only with --scorer brevity" in misplaced.err
    assert "--usual-chars N For brevity: the usual length. Default: 40." in " ".join(usage.out.split())
