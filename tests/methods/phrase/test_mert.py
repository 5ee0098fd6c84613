import random

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from bitextlake.methods.phrase import mert
from bitextlake.methods.phrase.bleu import STATISTICS, bleu, statistics
from bitextlake.text.ragged import Ragged

CANDIDATE = np.dtype([("line", "i4"), ("features", "f4", 4), ("statistics", "i4", STATISTICS)])


def texts(chance, count):
    return [chance.choices(range(3, 6), k=chance.randint(0, 12)) for _ in range(count)]


def counted(candidates, references):
    return statistics(Ragged.of_lists(candidates, np.int32), Ragged.of_lists(references, np.int32))


def pool(seed, lines=30, size=8):
    chance, found = random.Random(seed), np.zeros(lines * size, CANDIDATE)
    found["line"] = np.repeat(range(lines), size)
    found["statistics"] = np.vstack([counted(texts(chance, size), texts(chance, 2)) for _ in range(lines)])
    found["features"] = np.random.RandomState(seed).randint(-3, 4, (len(found), 4))
    return found


def bleu_of(candidates, scores):
    rows = scores.reshape(candidates["line"][-1] + 1, -1)
    return bleu(candidates["statistics"][rows.argmax(axis=1) + np.arange(len(rows)) * rows.shape[1]].sum(axis=0) + 0.0)


def test_bleu_is_sacrebleus():
    chance = random.Random(0)
    outputs, *references = (texts(chance, 50) for _ in range(3))
    totals = sum(counted([output], wanted)[0] for output, *wanted in zip(outputs, *references, strict=True))
    outputs, *references = ([" ".join(map(str, words)) for words in side] for side in (outputs, *references))
    assert bleu(totals + 0.0) == pytest.approx(corpus_bleu(outputs, references).score)


@pytest.mark.parametrize("seed", range(5))
def test_a_line_search_finds_the_best_of_all_stretches(seed):
    candidates = pool(seed)
    scores, slopes = (
        np.random.RandomState(seed).normal(size=len(candidates)),
        candidates["features"][:, 0] + np.zeros(1),
    )
    order = np.lexsort([slopes, candidates["line"]])
    lines = mert.Lines(np.arange(31) * 8, order.astype(np.int32), slopes[order])
    step, found = mert.line_search(lines, scores, np.array(candidates["statistics"]))
    crossings = [
        (scores[a] - scores[b]) / (slopes[b] - slopes[a])
        for a in range(240)
        for b in range(a // 8 * 8, a)
        if slopes[a] != slopes[b]
    ]
    assert found == pytest.approx(bleu_of(candidates, scores + step * slopes))
    assert found == pytest.approx(
        max(bleu_of(candidates, scores + (x + e) * slopes) for x in crossings for e in (-1e-7, 1e-7))
    )


def test_tuning_finds_the_feature_that_tells_good_candidates():
    candidates, tried = pool(0, 200), []
    candidates["features"][:, 2] = -10 * candidates["statistics"][:, :4].sum(axis=1)

    def decode(weights):
        tried.append(weights)
        scores = candidates["features"] @ weights
        return candidates[np.lexsort([-scores, candidates["line"]])].reshape(200, 8)[:, :4].ravel()

    mert.tune(decode, np.ones(4), 10, 0)
    assert 2 < len(tried) < 10
    assert bleu_of(candidates, candidates["features"] @ tried[-1]) >= bleu_of(candidates, -candidates["features"][:, 2])
