"""The scorer `lexacc`."""

from typing import Any

import pyarrow as pa

from bitextlake.engine.shipping import broadcast
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.lexacc.measure import Lexacc, weighted
from bitextlake.methods.lexacc.original import OriginalLexacc
from bitextlake.scoring.lexicons.store import label, load_lexicon
from bitextlake.scoring.scorer import Scores, ShippedScorer

VERSION = 1
DEFAULT_THRESHOLD = 0.2
"""For a lexicon that was imported without pairs to fit one on."""


class LexaccScorer(ShippedScorer):
    name = "lexacc"
    pairs_per_second = 10_000

    def __init__(self, lexicon: SliceRecord, original: bool = False) -> None:
        super().__init__(lexicon.key[0])
        self.identity = (self.name, VERSION, lexicon.fingerprint, original)
        self.description = f"{'the 2012 LEXACC' if original else 'LEXACC'} with {label(lexicon)}"
        self.threshold = DEFAULT_THRESHOLD if original else lexicon.details.get("threshold", DEFAULT_THRESHOLD)
        self._lexicon, self._original = lexicon, original
        self.shipped: Any = None

    def ship(self, lake: Lake) -> None:

        if not self.shipped:
            measure = (OriginalLexacc if self._original else Lexacc)(load_lexicon(lake, self._lexicon))
            self.shipped = broadcast(measure)

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        features = self.shipped.value.features(sources, targets)
        return Scores(weighted(features, self.shipped.value.weights), features.reshape(len(features), -1))
