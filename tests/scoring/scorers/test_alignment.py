import numpy as np
import pytest

from bitextlake.scoring.scorers.alignment import is_undecided

TENTHS = {
    "terms": ([0, 1, 3, 26, 15, 11, 4, 3, 5, 32], True),
    "news": ([0, 0, 0, 0, 1, 1, 1, 2, 3, 92], False),
    "crawl": ([10, 4, 3, 4, 3, 4, 4, 5, 8, 55], False),
    "nothing": ([0] * 10, False),
}


@pytest.mark.parametrize(("counts", "expected"), TENTHS.values(), ids=TENTHS)
def test_middling_scores_alone_set_no_threshold(counts, expected):
    assert is_undecided(np.repeat(counts, 10)) == expected
