"""The scorer `quality` in one lake: first as it is shipped, and then fitted."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from bitextlake.audit import quality
from bitextlake.scoring.alignment.versions import load_judge
from bitextlake.scoring.quality import store
from bitextlake.scoring.tables import ALIGNMENT_LEXICONS
from tests import invented
from tests.conftest import Workspace

ALIGNED = [(source, target + " Qwx" * (at % 3 == 0)) for at, (source, target) in enumerate(invented.pairs(600, 0))]
WEB = [(one[0], other[1]) for one, other in pairwise(invented.pairs(61, 1))] + ALIGNED
GOOD = np.array([at >= 60 and "Qwx" not in target for at, (_, target) in enumerate(WEB)])
SCORE = "score --scorer quality"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("quality"))
    work.run("curate --langs en-ff --corpus web --skip wrong_language", work.write("web.tsv", WEB))
    work.scored = work.run(SCORE)
    work.shipped = scores(work)
    work.write("labels.tsv", [("en", "ff", "label"), *((*WEB[at], 4 if GOOD[at] else 1) for at in range(0, 660, 4))])
    work.run("audit import labels.tsv --langs en-ff --corpus web --scheme cceval --annotator first")
    return work


def scores(work, corpus="web"):
    return np.array(work.rows("scores", "score", scorer="quality", corpus=corpus))


def test_without_labels_it_is_the_shipped_model_and_chooses_the_best_kept_pairs(work):
    [lexicon] = work.reader().all(ALIGNMENT_LEXICONS)
    expected = load_judge(work.reader(), lexicon.key).quality(*map(pa.array, zip(*WEB, strict=True)))
    assert work.shipped == pytest.approx(expected, abs=1e-6)
    assert "predicted by the shipped model" in work.scored
    assert "(predicted)" in work.run("why web.tsv:1")

    work.run("export --langs en-ff --top 100 --out best.tsv")
    kept = np.flatnonzero(work.rows("verdicts", "kept"))
    best = np.sort(kept[np.argsort(-work.shipped[kept], kind="stable")[:100]])
    assert work.lines("best.tsv") == ["\t".join(WEB[at]) for at in best]
    assert best.min() >= 60

    work.run("audit results")
    assert set(work.rows("audit_thresholds", "predicted", scorer="quality")) == {True}


def test_the_shipped_model_drops_pairs_only_below_a_given_score(work):
    assert "quality has no threshold of its own" in work.run("check --scorer quality")
    assert not any("low_score" in reasons for reasons in work.rows("failures", "reasons"))
    work.run("check --min-score", least := round(float(np.median(work.shipped)), 3))
    low = [pair for pair, reasons in work.rows("failures", "pair_id", "reasons") if "low_score" in reasons]
    assert low == (np.flatnonzero(work.shipped < least) + 1).tolist()
    work.run("check --forget scorer")


def test_a_fitted_model_takes_its_place_in_that_language_pair_until_the_shipped_one_is_asked_for(work):
    work.run("audit fit")
    work.run("ingest --langs bm-en --corpus tiny", work.write("tiny.tsv", WEB[-20:]))
    result = work.attempt(f"{SCORE} --where pair_id>0")
    assert "The lake had 20 distinct en-bm pairs" in result.err
    assert ("predicted by the shipped model" in result.out, len(scores(work, "tiny"))) == (True, 20)
    assert np.mean((scores(work) >= 0.5) == GOOD) > 0.95 > np.mean((work.shipped >= np.median(work.shipped)) == GOOD)

    work.run(f"{SCORE} --corpus web --shipped")
    assert scores(work).tolist() == work.shipped.tolist()
    assert "skipped" in work.attempt(f"{SCORE} --corpus web").err
    assert "from 165 labelled pairs" in work.run(f"{SCORE} --corpus web --forget shipped")


def test_a_fitted_model_serves_another_corpus_with_its_own_lexicon(work):
    other = [(source, target + " Qwx" * (at % 2)) for at, (source, target) in enumerate(invented.pairs(500, 5))]
    work.run("ingest --langs en-ff --corpus other", work.write("other.tsv", other))
    work.run("check --corpus other --scorer quality")
    assert len(work.rows("alignment_lexicons", lang_pair="en-ff")) == 2
    assert np.mean((scores(work, "other") >= 0.5) == (np.arange(500) % 2 == 0)) > 0.95

    before = scores(work)
    work.run(f"{SCORE} --corpus web --relearn")
    assert 0 < abs(scores(work) - before).mean() < 0.05


def test_a_model_that_corrects_other_weights_is_refused_until_it_is_fitted_again(work, monkeypatch):
    work.run("audit fit")
    for module in (store, quality):
        monkeypatch.setattr(module, "model_checksum", lambda: "of a later release")
    assert "Run `bitextlake audit fit --langs en-ff` again" in work.refusal(f"{SCORE} --corpus web")
    work.run("audit fit")
    work.run(f"{SCORE} --corpus web")


def test_a_tiny_corpus_that_was_never_scored_is_fitted_and_compared_with_the_shipped_model(work):
    work.write("few.tsv", [("en", "kr", "label"), *((*WEB[at], 4 if GOOD[at] else 1) for at in range(60, 120))])
    work.run("audit import few.tsv --langs en-kr --corpus few --scheme cceval --annotator first")
    result = work.attempt("audit fit --langs en-kr")
    assert "So the fit gains less from the shipped model" in result.err
    assert "no better than shipped quality" in result.out
    work.run(f"{SCORE} --corpus few")
    assert ((scores(work, "few") >= 0.5) == GOOD[60:120]).all()
