"""The table `overlap`, and the facts that spare a summary from reading its row for each two corpora."""

from typing import NamedTuple

from bitextlake.base.keys import LangPairKey
from bitextlake.lake import Facts, Table


class LargestOverlap(NamedTuple):
    """Of one corpus."""

    other: str
    percent: float
    unique_pairs: int
    """Its distinct pairs that no other corpus holds."""


class OverlapFacts(Facts):
    largest: dict[str, LargestOverlap] | None = None
    """By corpus, for those that share anything. Earlier releases did not record it."""


OVERLAP = Table("overlap", LangPairKey, OverlapFacts)
