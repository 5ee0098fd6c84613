import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from bitextlake.audit.agreement import kappa
from bitextlake.audit.estimates import difference, estimate, weights_of
from bitextlake.audit.judged import Sample
from bitextlake.audit.thresholds import lowest_meeting, precisions


def estimated(hits, strata, sizes):
    return estimate(np.array(hits), np.array(strata), weights_of(np.array(strata), dict(enumerate(sizes))))


def test_strata_are_weighted():
    found = estimated([True] * 9 + [False] * 10 + [True], [0] * 10 + [1] * 10, [900, 100])
    assert found.share == pytest.approx(0.82)
    assert 0.5 < found.low < 0.82 < found.high < 0.96


@pytest.mark.parametrize("good", [0, 3, 63, 200])
def test_a_plain_sample_gets_wilsons_interval(good):
    found = estimated(np.arange(200) < good, [0] * 200, [10**6])
    assert found[1:] == pytest.approx(binomtest(good, 200).proportion_ci(method="wilson"), abs=1e-9)


@pytest.mark.parametrize(
    ("sizes", "shares", "each"),
    [
        ([1, 1, 1, 1, 1], [0.1, 0.3, 0.5, 0.7, 0.9], 40),
        ([900, 100], [0.8, 0.2], 50),
        ([900, 100], [0.9, 0.1], 10),
        ([9500, 500], [0.98, 0.1], 40),
        ([900, 100], [0.95, 0.3], 20),
        ([900, 100], [0.99, 0.1], 100),
        ([60, 25, 10, 4, 1], [0.15, 0.4, 0.7, 0.9, 0.98], 40),
        ([1, 2, 3, 5, 8, 13, 21, 20, 17, 10], np.linspace(0.05, 0.95, 10), 20),
        ([1, 1, 1, 1], [0.8, 0.9, 0.95, 0.99], 50),
    ],
)
def test_intervals_cover_the_truth_in_93_to_97_percent_of_samples(sizes, shares, each):
    chance, strata, truth = (
        np.random.default_rng(0),
        np.repeat(range(len(sizes)), each),
        np.average(shares, weights=sizes),
    )
    found = [estimated(chance.random(len(strata)) < np.repeat(shares, each), strata, sizes) for _ in range(2000)]
    assert 0.93 <= np.mean([one.low <= truth <= one.high for one in found]) <= 0.97


def test_a_difference_has_newcombes_interval():
    """His first example (Statistics in Medicine 17, 1998): 56 of 70 against 48 of 80."""
    one, other = (estimated(np.arange(size) < good, [0] * size, [10**6]) for good, size in ((56, 70), (48, 80)))
    assert difference(one, other) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_kappa_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(0, 4, (2, 300))
    second[:100] = first[:100]
    assert kappa(np.bincount(4 * first + second).reshape(4, 4)) == pytest.approx(cohen_kappa_score(first, second))
    assert kappa(np.array([[5, 0], [0, 0]])) is None


def test_the_lowest_threshold_for_a_precision():
    scores = np.append(np.arange(200) / 200, np.nan)
    sample = Sample([], scores >= 0.5, np.zeros(201, int), np.ones(201))
    rows = list(precisions(scores, sample, "web", "publisher", False))
    found, sure = lowest_meeting(rows, 0.9), lowest_meeting(rows, 0.9, is_sure=True)
    assert (found.threshold, found.precision, sure.threshold) == (0.445, pytest.approx(100 / 111), 0.495)
    assert min(row.labelled for row in rows) >= 20
