"""Prints the thresholds that OpusFilter's clustering chooses for a file of its scores.

`opusfilter-autogen` runs the same class, but cannot set the two thresholds of WordAlignFilter.
"""

import sys

from opusfilter.autogen_cluster import ScoreClusters

print(*ScoreClusters(sys.argv[1]).get_thresholds())
