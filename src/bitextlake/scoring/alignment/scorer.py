"""The base of the scorers that rest on a corpus's alignment lexicon."""

from collections.abc import Sequence
from typing import Any, Self

from bitextlake.base.errors import ConflictError
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus, by_lang_pair
from bitextlake.engine.base import Shipped
from bitextlake.engine.session import broadcast, release
from bitextlake.lake import LakeReader, LakeView, Step
from bitextlake.methods.alignment.judge import Judge, model_checksum
from bitextlake.scoring.alignment.learning import LearnLexicons
from bitextlake.scoring.alignment.versions import Version, Versions, load_judge
from bitextlake.scoring.shipped import ShippedScorer


class JudgeScorer(ShippedScorer):
    """A subclass sets `name`, and its `score` asks the `judge`. Corpora with the same lexicon share one instance."""

    pairs_per_second = 30_000

    def __init__(self, version: Version) -> None:
        super().__init__(version.key.lang_pair)
        self._version, self.lexicon = version.key, version.key.version
        self._shipped: Shipped[Judge] | None = None
        self.identity = (self.name, version.fingerprint, model_checksum())
        self.description = f"lexicon {self.lexicon}, from {version.facts.pairs:,} pairs"
        self.model_slices, self.model_bytes = [version.name], version.facts.size

    @classmethod
    def steps_before(cls, lake: LakeView, corpora: Sequence[Corpus], options: Any) -> list[Step[Any, Any]]:
        return [LearnLexicons(corpora)]

    @classmethod
    def for_corpora(cls, lake: LakeView, corpora: Sequence[Corpus], options: Any) -> dict[CorpusKey, Self]:
        scorers = {}
        for lang_pair, group in by_lang_pair(corpora).items():
            assigned, wanting = Versions(lake, lang_pair).assign(group)
            if wanting:
                raise ConflictError(f"Another run changed the {lang_pair} pairs while their lexicon was learned.")
            of_version = {version: cls.with_lexicon(lake, version, options) for version in set(assigned.values())}
            scorers |= {key: of_version[version] for key, version in assigned.items()}
        return scorers

    @classmethod
    def with_lexicon(cls, lake: LakeView, version: Version, options: Any) -> Self:
        """It takes the place of `create`."""
        return cls(version)

    @property
    def judge(self) -> Judge:
        """On an executor."""
        assert self._shipped
        return self._shipped.value

    def ship(self, lake: LakeReader) -> None:
        self._shipped = self._shipped or broadcast(load_judge(lake, self._version))

    def release(self) -> None:
        if self._shipped:
            release(self._shipped)
        self._shipped = None
