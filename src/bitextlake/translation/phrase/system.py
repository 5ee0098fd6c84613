"""A phrase-based system in a lake: two shared parts, and its own weights."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from bitextlake.engine import records
from bitextlake.lake.lake import Lake
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.models.translator import Translation
from bitextlake.methods.phrase.decoder import Decoder, PhraseModel
from bitextlake.methods.phrase.vocabulary import Vocabulary
from bitextlake.text.normalise import PROFILES
from bitextlake.translation.parts import Part

_SENTENCES_AT_ONCE = 10_000


class PhraseSystem:
    def __init__(self, lake: Lake, made: SliceRecord) -> None:
        self._lake, self.made = lake, made

    @cached_property
    def model(self) -> PhraseModel:
        table, language_model = (Part.named(self._lake, name) for name in self.made.details["parts"])
        facts = language_model.facts()
        return PhraseModel(
            source=Vocabulary(**table.facts()["vocabulary"]),
            target=Vocabulary(**facts["vocabulary"]),
            entries=table.rows(records.DDL),
            ngrams=language_model.rows(records.DDL),
            origins=len(self.made.details["origins"]),
            tokens=facts["tokens"],
        )

    def normalised(self, texts: Sequence[str]) -> list[str]:
        return list(PROFILES[self.made.details["profile"]].apply(pa.array(texts, pa.string())).to_pylist())

    def translate(self, texts: Sequence[str]) -> list[Translation]:
        weights, found = np.array(list(self.made.details["weights"].values())), list[Translation]()
        for first in range(0, len(texts), _SENTENCES_AT_ONCE):
            sources = self.normalised(texts[first : first + _SENTENCES_AT_ONCE])
            with scratch_space(self._lake) as scratch:
                decoder = Decoder(self.model, sources, [], scratch.checkpoint)
                found += map(Translation, decoder.run(weights).texts, decoder.is_cut)
        return found
