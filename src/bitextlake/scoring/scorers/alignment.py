"""The scorer `alignment`: the probability that the two sides translate each other."""

import pyarrow as pa

from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.methods.alignment.threshold import BINS, corpus_threshold
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.alignment.versions import Version, lack_of_evidence
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import CorpusThreshold
from bitextlake.text.buffers import Array

_LOW_BINS, _MIDDLING_BINS = round(0.2 * BINS), round(0.6 * BINS)
_MIDDLING_SHARE = 0.1
_MIDDLING_TO_LOW = 7
"""That ratio is at most 3 in ParaCrawl's 26 languages, and over 15 in lists of single words."""
_UNDECIDED = "Many pairs have too few known words to tell either way, as in a list of terms."


class AlignmentScorer(JudgeScorer):
    name = ALIGNMENT
    judges_alignment = True

    def __init__(self, version: Version) -> None:
        super().__init__(version)
        self.no_threshold_because = lack_of_evidence(version)
        self.threshold_bins = 0 if self.no_threshold_because else BINS

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        return Scores(self.judge.alignment(sources, targets))

    def threshold_for(self, counts: Array) -> CorpusThreshold:
        return CorpusThreshold(None, _UNDECIDED) if is_undecided(counts) else CorpusThreshold(corpus_threshold(counts))


def is_undecided(counts: Array) -> bool:
    """Whether the pairs that a threshold would drop are many, and hardly any of them is plainly misaligned.

    Where pairs are misaligned, about half of them score very low. Unknown words alone give a middling score.
    """
    low, middling = counts[:_LOW_BINS].sum(), counts[_LOW_BINS:_MIDDLING_BINS].sum()
    return bool(middling > max(_MIDDLING_SHARE * counts.sum(), _MIDDLING_TO_LOW * low))
