"""BERTScore's F1 as a metric. Of several references, the best counts."""

import numpy as np

from bitextlake.methods.metrics.metric import Metric, Segment
from bitextlake.methods.models.bertscore import bertscore
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.model import Model, freeing_gpus
from bitextlake.text.buffers import Array


class BertScore(Metric):
    name = "bertscore"
    segments_per_task = 1000

    def __init__(self, name: str, kind: str, placement: Placement, references: int) -> None:
        self._model, self.local_gpus = Model.named(name, placement, kind), placement.local_gpus
        model = f"{name.rstrip('/').rpartition('/')[2]}@{self._model.checksum[:8]}"
        self.signature = f"nrefs:{references}|model:{model}|layer:{kind.partition(':')[2]}|idf:no|{placement.precision}"

    def ship(self) -> None:
        self._model = self._model.shipped()

    def statistics(self, segments: list[Segment]) -> Array:
        pairs = [(segment.hypothesis, reference) for segment in segments for reference in segment.references]
        with freeing_gpus():
            scores = bertscore(self._model, *zip(*pairs, strict=True)).f1
        return np.column_stack([scores.reshape(len(segments), -1).max(axis=1), np.ones(len(segments))])
