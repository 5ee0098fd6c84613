"""A phrase-based system in a lake: two shared parts, and its own weights."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from bitextlake.engine import records
from bitextlake.lake import LakeReader
from bitextlake.methods.models.translator import Translation
from bitextlake.methods.phrase.decoder import Decoder, PhraseModel
from bitextlake.methods.phrase.vocabulary import Vocabulary
from bitextlake.text.normalise import PROFILES
from bitextlake.translation.systems import Part, folder_of
from bitextlake.translation.tables import SystemFacts

_SENTENCES_AT_ONCE = 10_000


class PhraseSystem:
    def __init__(self, lake: LakeReader, facts: SystemFacts) -> None:
        self._lake, self._facts = lake, facts
        self.weights, self.fixes = list((facts.weights or {}).values()), facts.fixes

    @cached_property
    def model(self) -> PhraseModel:
        table, language_model = (Part(folder_of(self._lake, name)) for name in self._facts.parts)
        facts = language_model.facts()
        return PhraseModel(
            source=Vocabulary(**table.facts()["vocabulary"]),
            target=Vocabulary(**facts["vocabulary"]),
            entries=table.rows(records.DDL),
            ngrams=language_model.rows(records.DDL),
            origins=len(self._facts.origins),
            tokens=facts["tokens"],
        )

    def normalised(self, texts: Sequence[str]) -> list[str]:
        return list(PROFILES[self._facts.profile].apply(pa.array(texts, pa.string())).to_pylist())

    def translate(self, texts: Sequence[str]) -> list[Translation]:
        translations: list[Translation] = []
        for first in range(0, len(texts), _SENTENCES_AT_ONCE):
            sources = self.normalised(texts[first : first + _SENTENCES_AT_ONCE])
            with self._lake.scratch_space() as scratch:
                decoder = Decoder(self.model, sources, [], scratch.checkpoint)
                translations += map(Translation, decoder.run(np.array(self.weights)).texts, decoder.is_cut)
        return translations
