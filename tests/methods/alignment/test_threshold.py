import numpy as np
import pytest

from bitextlake.methods.alignment.threshold import BINS, corpus_threshold


@pytest.mark.parametrize(
    ("wrong", "threshold"), [(0, 0.05), (30, 0.05), (50, 0.17), (100, 0.52), (200, 0.6), (1000, 0.6)]
)
def test_it_rises_with_the_share_of_misaligned_pairs(wrong, threshold):
    scores = [0.001] * wrong + [0.999] * (1000 - wrong)
    assert corpus_threshold(np.histogram(scores, BINS, (0, 1))[0]) == threshold


TENTHS = {
    "terms": ([0, 1, 3, 26, 15, 11, 4, 3, 5, 32], True),
    "news": ([0, 0, 0, 0, 1, 1, 1, 2, 3, 92], False),
    "crawl": ([10, 4, 3, 4, 3, 4, 4, 5, 8, 55], False),
    "nothing": ([0] * 10, False),
}


@pytest.mark.parametrize(("counts", "expected"), TENTHS.values(), ids=TENTHS)
def test_middling_scores_alone_set_no_threshold(counts, expected):
    assert (corpus_threshold(np.repeat(counts, 10)) is None) == expected
