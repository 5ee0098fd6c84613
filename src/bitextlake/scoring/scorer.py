"""What every scorer is."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from bitextlake.corpus.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord


class Scores(NamedTuple):
    """A number for each pair, higher being better, and optionally a row of features for each."""

    values: ArrayLike
    features: ArrayLike | None = None


class Scorer(ABC):
    """A plug-in subclasses this, sets `name`, and writes `score`. It is made once in each worker."""

    name: str
    threshold: float | None = None
    """Below it, a pair is probably not a translation."""
    pairs_per_second: float = 10
    """On one core. It sizes the first round of work, and no later round is smaller."""

    def __init__(self, lang_pair: str) -> None:
        self.lang_pair = lang_pair

    @abstractmethod
    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        """`sources` are in the first language of `lang_pair`. A pair's score must not depend on the others."""


class ShippedScorer(Scorer):
    """One that is made on the driver, and sent to the executors. If `identity` changes, its scores are made again."""

    identity: object
    description: str
    predicted_by: str | None = None
    """The checksum of its model, if that predicts human labels."""

    def rests_on(self, lake: "Lake", corpus: "Corpus") -> list["SliceRecord"]:
        """The slices besides `pairs` with which its scores go stale."""
        return []

    def rows(self, lake: "Lake", corpus: "Corpus", pairs: "DataFrame") -> "DataFrame":
        """The columns that `score_rows` needs, and `pair_id`."""
        return pairs.select("pair_id", "src", "tgt")

    def score_rows(self, batch: pa.RecordBatch) -> Scores:
        return self.score(batch["src"], batch["tgt"])

    def ship(self, lake: "Lake") -> None:
        """Sends the executors whatever it needs. It is called only if there is work."""

    def first_round(self) -> int:
        """The pairs that a minute is enough for."""
        return int(60 * self.pairs_per_second * self.tasks()) + 1

    def tasks(self) -> int:
        """How many tasks can score at once."""
        from bitextlake.engine.session import core_count

        return core_count()
