"""The scorer `alignment`: the probability that the two sides translate each other."""

import pyarrow as pa

from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.methods.alignment.threshold import BINS, corpus_threshold
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.alignment.versions import Version, lack_of_evidence
from bitextlake.scoring.scorer import Scores
from bitextlake.text.buffers import Array


class AlignmentScorer(JudgeScorer):
    name = ALIGNMENT
    judges_alignment = True

    def __init__(self, version: Version) -> None:
        super().__init__(version)
        self.no_threshold_because = lack_of_evidence(version)
        self.threshold_bins = 0 if self.no_threshold_because else BINS

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        return Scores(self.judge.alignment(sources, targets))

    def threshold_for(self, counts: Array) -> float:
        return corpus_threshold(counts)
