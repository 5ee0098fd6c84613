from bitextlake.scoring import computing
from tests import invented

PLUGIN = """
import pyarrow.compute as pc
from bitextlake.scoring.scorer import Scorer

class Letters(Scorer):
    name = "letters"

    def score(self, sources, targets):
        return pc.utf8_length(sources).to_numpy() + (1000 if self.lang_pair == "en-fr" else 0)
"""


def test_small_corpora_of_any_languages_share_a_commit(work, monkeypatch):
    for number in range(5):
        work.write(f"in/part{number}.tsv", invented.pairs(10, number))
    for langs in ("en-de", "en-fr"):
        work.run(f"ingest in --langs {langs} --corpus-per-file")
    work.write("letters.py", PLUGIN)
    command = "score --scorer letters --scorer-plugin letters.py"
    work.run(f"{command} --where line<4")
    assert work.versions()["scores"] == 1
    monkeypatch.setattr(computing, "BATCH_PAIRS", 40)
    work.run(command)
    assert work.versions()["scores"] == 4
    assert work.rows("scores", "lang_pair", "corpus", "pair_id", "score") == [
        (*key, len(source) + (1000 if "en-fr" in key else 0))
        for *key, source in work.rows("pairs", "lang_pair", "corpus", "pair_id", "src")
    ]
