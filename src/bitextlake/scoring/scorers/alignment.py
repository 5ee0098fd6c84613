"""The scorer `alignment`: the probability that the two sides translate each other."""

import pyarrow as pa

from bitextlake.corpus.scores import ALIGNMENT
from bitextlake.methods.alignment.judge import LEAST_PAIRS
from bitextlake.methods.alignment.threshold import BINS, corpus_threshold
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.alignment.versions import Version
from bitextlake.scoring.scorer import Scores
from bitextlake.text.buffers import Array


class AlignmentScorer(JudgeScorer):
    name = ALIGNMENT
    judges_alignment = True

    def __init__(self, version: Version) -> None:
        super().__init__(version)
        facts = version.facts
        if facts.has_evidence:
            self.threshold_bins = BINS
        elif facts.pairs < LEAST_PAIRS:
            self.no_threshold_because = (
                f"The lake had {facts.pairs:,} distinct {self.lang_pair} pairs to learn from, "
                f"and judging their alignment takes {LEAST_PAIRS}."
            )
        else:
            self.no_threshold_because = (
                f"The words of the {self.lang_pair} pairs match no better than those of shuffled pairs, so there is "
                "no evidence to judge them by. Are the two sides in step?"
            )

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        return Scores(self.judge.alignment(sources, targets))

    def threshold_for(self, counts: Array) -> float:
        return corpus_threshold(counts)
