"""The round trip through one pivot, and the difficulty that it gives: 1 less BERTScore's recall."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.languages import Direction
from bitextlake.lake import LakeView
from bitextlake.methods.models.bertscore import bertscore
from bitextlake.methods.models.conversion import check_available
from bitextlake.methods.models.devices import Placement
from bitextlake.methods.models.model import Model
from bitextlake.methods.models.translator import Decoding, Translator
from bitextlake.testsets.options import RoundTripOptions
from bitextlake.translation.models import TranslationModel

VERSION = 1
DDL = "text STRING, pivot_text STRING, restored STRING, difficulty DOUBLE, truncated BOOLEAN"


@dataclass(frozen=True)
class RoundTrip:
    """`chosen_by` has each translation model's checksum, and its hub name or folder."""

    pivot: str
    models: tuple[Model, Model, Model]
    decodings: tuple[Decoding, Decoding]
    chosen_by: tuple[str, ...]

    @property
    def identity(self) -> str:
        checksums = [model.checksum for model in self.models]
        return fingerprint(VERSION, self.pivot, checksums, repr(self.decodings), self.placement.precision)

    @property
    def placement(self) -> Placement:
        return self.models[0].placement

    def shipped(self) -> "RoundTrip":
        forward, backward, bert = (model.shipped() for model in self.models)
        return replace(self, models=(forward, backward, bert))

    def run(self, texts: Sequence[str]) -> dict[str, Any]:
        """On an executor. A sentence that was cut at any step says nothing of its difficulty."""
        (forward, backward, bert), (outward, homeward) = self.models, self.decodings
        there = forward.load(Translator).translate(texts, outward)
        pivots = list(dict.fromkeys(translation.text for translation in there))
        by_pivot = dict(zip(pivots, backward.load(Translator).translate(pivots, homeward), strict=True))
        restored = [by_pivot[translation.text].text for translation in there]
        scores = bertscore(bert, restored, texts)
        truncated = scores.truncated | [each.truncated or by_pivot[each.text].truncated for each in there]
        return {
            "text": texts,
            "pivot_text": [translation.text for translation in there],
            "restored": restored,
            "difficulty": pa.array((1 - scores.recall).clip(min=0), mask=truncated),
            "truncated": truncated,
        }


def round_trips(lake: LakeView, options: RoundTripOptions, pivots: Sequence[str]) -> list[RoundTrip]:
    """Refuses a pivot that either model lacks."""
    systems = [TranslationModel(lake, name, options) for name in options.systems]
    name, kind = options.bert_for(options.language)
    check_available(name, kind)
    trips = []
    for pivot in dict.fromkeys(pivots):
        ways = list(zip(systems, (Direction(options.language, pivot), Direction(pivot, options.language)), strict=True))
        there, back = (system.decoding(direction, {}) for system, direction in ways)
        forward, backward = (system.loaded(direction) for system, direction in ways)
        known_as = (forward.checksum, backward.checksum, *filter(None, (system.origin for system in systems)))
        bert = Model.named(name, forward.placement, kind)
        trips.append(RoundTrip(pivot, (forward, backward, bert), (there, back), known_as))
    return trips
