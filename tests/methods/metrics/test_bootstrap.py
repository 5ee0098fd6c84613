import numpy as np
import pytest
from scipy import stats

from bitextlake.methods.metrics.bootstrap import compare, interval, over_seeds, resample


def resampled(scores):
    return resample(np.column_stack([scores, np.ones(len(scores))]), lambda totals: totals[0] / totals[1])


def test_intervals_and_p_values_agree_with_the_t_test():
    chance = np.random.default_rng(0)
    one = chance.normal(30, 10, 800)
    other = one + chance.normal(0.1, 2, 800)
    assert interval(resampled(one)) == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval(), abs=0.1)
    found, expected = compare(0, resampled(other), resampled(one)), stats.ttest_rel(other, one)
    assert (found.ci_low, found.ci_high) == pytest.approx(expected.confidence_interval(), abs=0.02)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.04)
    assert compare(0, resampled(one), resampled(one)).p_value == 1


def test_seeds_that_disagree_widen_the_interval():
    run = resampled(np.random.default_rng(0).normal(30, 1, 800))
    assert np.array_equal(over_seeds([run], 0), run)
    expected = stats.ttest_1samp(run.mean() + np.arange(-1, 2), 0).confidence_interval()
    assert interval(over_seeds([run - 1, run, run + 1], 0)) == pytest.approx(tuple(expected), abs=0.6)
