"""The scorer `quality`: the predicted probability that a person would call a pair good."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
from pydantic import Field

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.lake import LakeView, Step
from bitextlake.methods.models.options import ModelOptions
from bitextlake.scoring.alignment.scorer import JudgeScorer
from bitextlake.scoring.alignment.versions import Version, lack_of_evidence
from bitextlake.scoring.quality.fitted import FittedScorer
from bitextlake.scoring.quality.store import SHIPPED, StoredModel, usable_model
from bitextlake.scoring.scorer import Scores
from bitextlake.scoring.shipped import ShippedScorer


class QualityOptions(ModelOptions):
    shipped: bool = Field(False, description="For quality: use the shipped model, though `audit fit` has made one.")


class QualityScorer(JudgeScorer):
    """The shipped model. Where a language pair has a fitted one, a `FittedScorer` takes its place."""

    name = FittedScorer.name
    options = QualityOptions
    predicted_by = SHIPPED

    def __init__(self, version: Version) -> None:
        super().__init__(version)
        self.description = f"predicted by the shipped model, with {self.description}"
        if lack := lack_of_evidence(version):
            self.no_threshold_because = f"{lack} Without a lexicon, {self.name} is a rough guess."

    @classmethod
    def steps_before(cls, lake: LakeView, corpora: Sequence[Corpus], options: QualityOptions) -> list[Step[Any, Any]]:
        return super().steps_before(lake, _needing_lexicons(corpora, _models(lake, corpora, options)), options)

    @classmethod
    def for_corpora(
        cls, lake: LakeView, corpora: Sequence[Corpus], options: QualityOptions
    ) -> Mapping[CorpusKey, ShippedScorer]:
        models = _models(lake, corpora, options)
        judging = cls.with_lexicons(lake, _needing_lexicons(corpora, models))
        scorers: dict[CorpusKey, ShippedScorer] = dict(judging)
        fitted: dict[tuple[str, JudgeScorer | None], FittedScorer] = {}
        for corpus in (corpus for corpus in corpora if corpus.lang_pair in models):
            if (kind := (corpus.lang_pair, judging.get(corpus.key))) not in fitted:
                fitted[kind] = FittedScorer(models[corpus.lang_pair], judging.get(corpus.key), options)
            scorers[corpus.key] = fitted[kind]
        return scorers

    def score(self, sources: pa.Array, targets: pa.Array) -> Scores:
        return Scores(self.judge.quality(sources, targets))


def _models(lake: LakeView, corpora: Sequence[Corpus], options: QualityOptions) -> dict[str, StoredModel]:
    """The fitted ones that are to be used, by language pair."""
    lang_pairs = [] if options.shipped else sorted({corpus.lang_pair for corpus in corpora})
    return {lang_pair: model for lang_pair in lang_pairs if (model := usable_model(lake, lang_pair))}


def _needing_lexicons(corpora: Sequence[Corpus], models: Mapping[str, StoredModel]) -> list[Corpus]:
    without = {lang_pair for lang_pair, model in models.items() if not model.facts.starts_from}
    return [corpus for corpus in corpora if corpus.lang_pair not in without]
