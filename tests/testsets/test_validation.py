import numpy as np
import pytest
from scipy.stats import kendalltau

from bitextlake.testsets.options import ValidationOptions
from bitextlake.testsets.validation import tau_like, validate


@pytest.mark.parametrize("seed", range(5))
def test_without_ties_it_is_scipys(seed):
    human, metric = np.random.default_rng(seed).random((2, 13))
    assert tau_like(human, metric) == pytest.approx(kendalltau(human, metric).statistic)


@pytest.mark.parametrize(
    ("human", "metric", "tau"), [([1, 1, 2], [1, 2, 3], 1), ([1, 2, 3], [1, 1, 3], 1 / 3), ([1, 1, 1], [1, 2, 3], None)]
)
def test_the_tie_rule(human, metric, tau):
    assert tau_like(np.array(human), np.array(metric)) == (tau and pytest.approx(tau))


def test_lines_that_tell_systems_apart_beat_random_ones():
    chance = np.random.default_rng(0)
    quality = np.arange(8)[:, None] * (np.arange(200) < 20)
    human, metric = quality + chance.normal(0, 4, (2, 8, 200)) * (np.arange(200) >= 20)
    orders = {"hardest": np.arange(200), "longest": np.arange(200)[::-1]}
    options = ValidationOptions(langs="de-en", testset="t", human="h", metric="comet", percent=[10, 100], subsets=200)
    some, whole = validate(human, np.dstack([metric, np.ones((8, 200))]), orders, options)
    assert (some.lines, some.hardest, some.as_good) == (20, 1, 0)
    assert some.random_low < some.longest < some.random_high < 1
    assert whole.hardest == whole.longest == whole.random
