import numpy as np
import pytest

from bitextlake.audit.quality import _is_better


@pytest.mark.parametrize(("ours", "theirs", "expected"), [(2, 0.5, True), (2, 2, False), (0, -2, False)])
def test_a_fit_is_better_if_it_beats_both_its_rival_and_chance(ours, theirs, expected):
    chance, good = np.random.default_rng(0), np.arange(100) % 2 == 0
    noise = chance.normal(size=len(good))
    assert _is_better(good, ours * good + noise, theirs * good + noise) == expected
