"""A scorer as the `score` step uses it."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.base.options import Options
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.session import core_count
from bitextlake.lake import AnySlice, LakeReader, LakeView, Step
from bitextlake.scoring.scorer import Scorer, Scores


class ShippedScorer(Scorer):
    """It is made on the driver, and sent to the executors."""

    options: ClassVar[type[Options]] = Options
    """Those that it adds to `score` and `curate`."""
    identity: object = None
    """All that decides its scores, as JSON. If that changes, they are made again."""
    description = ""
    predicted_by: str | None = None
    """The checksum of its model, if that predicts human labels."""
    model_slices: Sequence[str] = ()
    """The slices that `ship` reads. `identity` stands for them."""
    measures: tuple[str, ...] = ()
    """The stored measures that `rows` adds to the text."""

    @classmethod
    def create(cls, lake: LakeView, lang_pair: str, options: Any) -> Self:
        """`options` has the fields of the class's own."""
        return cls(lang_pair)

    @classmethod
    def check_files(cls, options: Any) -> None:
        """Refuses a missing model, before any work is done."""

    @classmethod
    def steps_before(cls, lake: LakeView, corpora: Sequence[Corpus], options: Any) -> list[Step[Any, Any]]:
        """What must be made before it can score these corpora, which may be of several language pairs."""
        return []

    @classmethod
    def steps_when_curating(cls, lake: LakeView, corpora: Sequence[Corpus], options: Any) -> list[Step[Any, Any]]:
        """What `check` and `curate` make before those, and `score` leaves to the user."""
        return []

    def rests_on(self, lake: LakeView, corpus: Corpus) -> list[AnySlice]:
        """The slices that hold its `measures`, with which its scores go stale."""
        return []

    def rows(self, lake: LakeReader, corpora: Sequence[Corpus], pairs: DataFrame) -> DataFrame:
        """`id`, `lang_pair`, and the columns that `score_rows` needs."""
        return pairs.select("id", "lang_pair", "src", "tgt")

    def score_rows(self, batch: pa.RecordBatch) -> Scores:
        return self.score(batch["src"], batch["tgt"])

    def ship(self, lake: LakeReader) -> None:
        """Sends the executors whatever it needs. It is called only if there is work."""

    def first_round(self) -> int:
        """The pairs that a minute is enough for."""
        return int(60 * self.pairs_per_second * self.tasks()) + 1

    def tasks(self) -> int:
        """How many tasks can score at once."""
        return core_count()
