"""The scorer `quality`: the predicted probability that an annotator would call a pair good."""

from collections.abc import Sequence
from typing import Any, Self

import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.session import broadcast
from bitextlake.lake import AnySlice, LakeReader, LakeView
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.model import Model
from bitextlake.methods.models.options import ModelOptions
from bitextlake.scoring.quality.features import blocks_of, require_stored, vectors_of, with_measures
from bitextlake.scoring.quality.model import QualityModel
from bitextlake.scoring.quality.store import StoredModel
from bitextlake.scoring.quality.tables import QUALITY_MODELS
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer

_PAIRS_AT_ONCE = 2000


class QualityScorer(ShippedScorer):
    name = "quality"
    options = ModelOptions

    def __init__(self, model: StoredModel, options: ModelOptions) -> None:
        super().__init__(model.key.lang_pair)
        self._model, facts, name = model, model.facts, model.facts.encoder
        self._shipped: Any = None
        self._encoder = Model.named(options.model or name, Placement.chosen(options)) if name else None
        self.identity = (self.name, facts.checksum, self._encoder and self._encoder.checksum)
        self.description = f"predicted, from {facts.items:,} labelled pairs"
        self.predicted_by, self.threshold = facts.checksum, facts.threshold
        self.model_slices, self.measures = [model.name], tuple(facts.sources)
        self.pairs_per_second = 10 if name else 1000

    @classmethod
    def create(cls, lake: LakeView, lang_pair: str, options: ModelOptions) -> Self:
        if not (model := lake.get(QUALITY_MODELS, (lang_pair,))):
            raise UserError(f"{lang_pair} has no quality scorer. Run `bitextlake audit fit --langs {lang_pair}`.")
        return cls(model, options)

    def rests_on(self, lake: LakeView, corpus: Corpus) -> list[AnySlice]:
        return require_stored(lake, corpus, self._model.facts.sources)

    def ship(self, lake: LakeReader) -> None:
        if not self._shipped:
            [[weights]] = lake.read(QUALITY_MODELS, [self._model.key]).select("weights").collect()
            self._shipped = broadcast(QualityModel.from_bytes(weights))
            self._encoder = self._encoder and self._encoder.shipped()

    def tasks(self) -> int:
        return self._encoder.placement.tasks() if self._encoder else super().tasks()

    def rows(self, lake: LakeReader, corpora: Sequence[Corpus], pairs: DataFrame) -> DataFrame:
        measured = with_measures(lake, pairs, corpora, self.measures)
        return measured.select("id", "lang_pair", "src", "tgt", "measures")

    def score_rows(self, batch: pa.RecordBatch) -> Scores:
        values = []
        for part in (batch.slice(start, _PAIRS_AT_ONCE) for start in range(0, len(batch), _PAIRS_AT_ONCE)):
            vectors = self._encoder and vectors_of(self._encoder, part)
            values += self._shipped.value.predict(blocks_of(part, vectors)).tolist()
        return Scores(values)

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        raise TypeError("quality needs a pair's stored measures too, so call score_rows")
