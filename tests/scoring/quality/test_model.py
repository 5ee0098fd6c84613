import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from bitextlake.methods.alignment.network import QUALITY
from bitextlake.scoring.quality.features import blocks_of
from bitextlake.scoring.quality.model import QualityModel, cross_validated
from fitting.corpora import paracrawl
from fitting.lessons import columns, judge_of
from tests import invented


def blocks_for(pairs, judged):
    sources, targets = columns(pairs)
    lengths = pa.array([np.log1p(list(map(len, pair))) for pair in pairs])
    return blocks_of(pa.record_batch({"src": sources, "tgt": targets, "measures": lengths}), judged, None)


def learned_from_the_first(count, blocks, good):
    """The predictions for the other pairs."""
    first, rest = ({name: block[rows] for name, block in blocks.items()} for rows in (slice(count), slice(count, None)))
    model = QualityModel.fit(first, good[:count].astype(float), np.ones(count))
    return QualityModel.from_bytes(model.to_bytes()).predict(rest)


@pytest.mark.parametrize(("slope", "intercept"), [(1, 0), (0.5, -1.5), (-1, 0)])
def test_labels_that_follow_the_shipped_odds_keep_or_turn_their_order_and_set_the_level(slope, intercept):
    chance = np.random.RandomState(0)
    judged = 2 * chance.normal(size=(900, 12))
    truth = expit(slope * judged[:, QUALITY] + intercept)
    found = learned_from_the_first(300, blocks_for(invented.pairs(900, 0), judged), chance.rand(900) < truth)
    assert np.corrcoef(found, truth[300:])[0, 1] > 0.9
    assert found.mean() == pytest.approx(truth.mean(), abs=0.05)


def test_paracrawls_labels_improve_on_the_shipped_model(data):
    """In languages of which it has seen no label. `benchmarks.quality` measures the commands, and with vectors."""
    shipped, fitted, gains = [], [], []
    for code in ("bg", "hr", "is", "mt", "sl"):
        earlier, labelled = paracrawl(data, code)
        pairs, good = [pair for pair, _ in labelled], np.array([labels[0] in ("V", "F") for _, labels in labelled])
        judge = judge_of([pair for pair, _ in earlier] + pairs, ("en", code))
        judged = judge.features(*columns(pairs))
        assert (judge.features(*columns(pairs[-50:])) == judged[-50:]).all()
        blocks, groups = blocks_for(pairs, judged), np.unique([pair[0] for pair in pairs], return_inverse=True)[1]
        shipped.append(roc_auc_score(good, judged[:, QUALITY]))
        fitted.append(roc_auc_score(good, cross_validated(blocks, good * 1.0, np.ones(len(good)), good, groups, 0)[0]))
        for draw in range(3):
            order = np.random.RandomState(draw).permutation(len(good))
            found = learned_from_the_first(200, {name: block[order] for name, block in blocks.items()}, good[order])
            rest = order[200:]
            gains.append(roc_auc_score(good[rest], found) - roc_auc_score(good[rest], judged[rest, QUALITY]))
    assert np.mean(fitted) > max(np.mean(shipped) + 0.015, 0.75)
    assert np.mean(gains) > 0.003
