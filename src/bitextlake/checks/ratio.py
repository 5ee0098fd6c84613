"""A corpus's usual ratio of target length to source length."""

import math
from collections.abc import Mapping

BINS_PER_UNIT = 100
"""Ratios are counted in bins of their natural logarithm."""
PRIOR_PAIRS = 10


def usual_ratio(histogram: Mapping[int, int]) -> float:
    """The median, drawn toward 1 while there are few pairs. Lengths are weighted by script, so 1 is a fair guess."""
    total, reached = sum(histogram.values()), 0
    for number, count in sorted(histogram.items()):
        reached += count
        if 2 * reached >= total:
            return math.exp(number / BINS_PER_UNIT * total / (total + PRIOR_PAIRS))
    return 1.0
