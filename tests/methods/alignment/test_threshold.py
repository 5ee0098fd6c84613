import numpy as np
import pytest

from bitextlake.methods.alignment.threshold import BINS, corpus_threshold


@pytest.mark.parametrize(("wrong", "threshold"), [(0, 0.05), (30, 0.05), (50, 0.17), (100, 0.52), (200, 0.6), (1000, 0.6)])
def test_it_rises_with_the_share_of_misaligned_pairs(wrong, threshold):
    scores = [0.001] * wrong + [0.999] * (1000 - wrong)
    assert corpus_threshold(np.histogram(scores, BINS, (0, 1))[0]) == threshold
