"""The scorer `lexacc`."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import pyarrow as pa
from pydantic import Field

from bitextlake.base.options import Metavar, Options
from bitextlake.corpus.corpora import Corpus, by_lang_pair
from bitextlake.engine.session import broadcast, release
from bitextlake.lake import LakeReader, LakeView, Step
from bitextlake.methods.lexacc.measure import Lexacc, weighted
from bitextlake.methods.lexacc.original import OriginalLexacc
from bitextlake.scoring.lexicons.making import NewLexicon
from bitextlake.scoring.lexicons.store import (
    StoredLexicon,
    find_lexicon,
    label,
    load_lexicon,
    scorer_identity,
    wants_learning,
)
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer

DEFAULT_THRESHOLD = 0.2
"""For a lexicon that was imported without pairs to fit one on."""


LexiconName = Annotated[str, Metavar("VERSION")]
LEXICON_HELP = "The lexicon's version or label. By default, the latest."


class LexaccOptions(Options):
    lexicon: LexiconName | None = Field(None, description=f"For lexacc. {LEXICON_HELP}")
    original: bool = Field(False, description="For lexacc: compute exactly what the 2012 program did.")


class LexaccScorer(ShippedScorer):
    name = "lexacc"
    options = LexaccOptions
    judges_alignment = True
    pairs_per_second = 10_000

    def __init__(self, lexicon: StoredLexicon, original: bool = False) -> None:
        super().__init__(lexicon.key.lang_pair)
        self.identity = scorer_identity(lexicon, original)
        self.description = f"{'the 2012 LEXACC' if original else 'LEXACC'} with {label(lexicon)}"
        self.threshold = DEFAULT_THRESHOLD if original or lexicon.facts.threshold is None else lexicon.facts.threshold
        self._lexicon, self._original = lexicon, original
        self.model_slices = [lexicon.name]
        self.shipped: Any = None

    @classmethod
    def create(cls, lake: LakeView, lang_pair: str, options: LexaccOptions) -> Self:
        return cls(find_lexicon(lake, lang_pair, options.lexicon), options.original)

    @classmethod
    def steps_when_curating(
        cls, lake: LakeView, corpora: Sequence[Corpus], options: LexaccOptions
    ) -> list[Step[Any, Any]]:
        """The rules have not been applied yet, since one of them needs these scores."""
        groups = {} if options.lexicon else by_lang_pair(corpora)
        wanting = {lang_pair: group for lang_pair, group in groups.items() if wants_learning(lake, group)}
        return [NewLexicon(lang_pair, group, heeds_findings=False) for lang_pair, group in wanting.items()]

    def ship(self, lake: LakeReader) -> None:
        if not self.shipped:
            measure = (OriginalLexacc if self._original else Lexacc)(load_lexicon(lake, self._lexicon))
            self.shipped = broadcast(measure)

    def release(self) -> None:
        if self.shipped:
            release(self.shipped)
        self.shipped = None

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        features = self.shipped.value.features(sources, targets)
        return Scores(weighted(features, self.shipped.value.weights), features.reshape(len(features), -1))
