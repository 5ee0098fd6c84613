"""What every metric gives."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from bitextlake.text.buffers import Array


class Segment(NamedTuple):
    source: str
    hypothesis: str
    references: list[str]


def mean_score(totals: Array) -> float:
    """For statistics that are a score and a count."""
    return float(totals[0] / totals[1])


class Metric(ABC):
    """Each segment has statistics, and a score comes from their sums. So a resample costs no second look at the text.

    Two scores can be compared only if their `signature` is the same.
    """

    name: str
    signature: str
    segments_per_task = 1000
    local_gpus = 0

    @abstractmethod
    def statistics(self, segments: list[Segment]) -> Array:
        """A row for each segment. This runs on an executor."""

    def score(self, totals: Array) -> float:
        return mean_score(totals)

    def segment_score(self, statistics: Array) -> float:
        return self.score(statistics)

    def ship(self) -> None:  # noqa: B027
        """Sends the executors whatever files it needs."""
