"""The table of the learned quality scorers, and the facts that the lake records about each."""

from bitextlake.base.keys import LangPairKey
from bitextlake.lake import Facts, Table


class QualityFacts(Facts):
    """Those without a docstring are columns of `quality_models`."""

    items: int
    features: list[str]
    encoder: str | None
    auc: float
    threshold: float
    kappa: float | None
    human_kappa: float | None
    rival: str | None
    rival_auc: float | None
    is_better: bool
    unmatched: list[str]
    """The scorers that it was not compared with, since they lack the scores of some labelled pairs."""
    sources: dict[str, str]
    """The stored measures that it reads, `checks` or `lexacc`, each with what had made them when it learned."""
    checksum: str
    """Of its weights."""
    starts_from: str | None = None
    """The checksum of the shipped model, which it corrects. Those of earlier releases stand alone."""


QUALITY_MODELS = Table("quality_models", LangPairKey, QualityFacts)
