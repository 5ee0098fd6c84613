"""The scorer `alignment`: the probability that the two sides translate each other."""

import pyarrow as pa

from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.methods.alignment.threshold import BINS, corpus_threshold
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.alignment.versions import Version, lack_of_evidence
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import CorpusThreshold
from bitextlake.text.buffers import Array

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
        threshold = corpus_threshold(counts)
        return CorpusThreshold(threshold, _UNDECIDED if threshold is None else None)
