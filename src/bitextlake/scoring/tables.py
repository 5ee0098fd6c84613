"""The tables of lexicons, buckets and mining, and the facts that the lake records about their slices."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from bitextlake.base.keys import CorpusKey, ScoresKey
from bitextlake.lake import Facts, Table


class LexiconKey(NamedTuple):
    lang_pair: str
    version: str


class LexiconFacts(Facts):
    label: str | None
    imported: bool
    corpora: list[str]
    """Those that it was learned from or, if it was imported, fitted on."""
    entries: int
    """Translations, in both directions."""
    pairs: int = 0
    """How many pairs of the corpora were used."""
    auc: float | None = None
    """How well it tells held-out pairs from shuffled ones."""
    threshold: float | None = None
    """Below this score, a pair is probably not a translation."""


class LearnedCorpus(BaseModel):
    """A corpus as it was when a lexicon was learned for it."""

    pairs: int
    inputs: int
    content: str
    """The fingerprint of those inputs."""


class AlignmentLexiconFacts(Facts):
    number: int
    """A later version has a higher one. Two drivers that learn at once may give the same."""
    format: int
    """That of the judge which it holds."""
    corpora: dict[str, LearnedCorpus]
    """Those that it was learned for. The others of the lake only filled its sample."""
    lake_pairs: int
    """How many pairs the lake had in its language pair."""
    pairs: int
    """How many it learned from."""
    has_evidence: bool
    size: int
    """In bytes."""


class BucketRow(BaseModel):
    kind: Literal["interval", "cumulative"]
    low: float
    high: float
    pairs: int
    numbers: tuple[int, int]
    """The range of the intervals that it covers, which are numbered from the bottom."""

    def label(self, is_top: bool) -> str:
        if self.kind == "cumulative":
            return f"≥ {self.low:g}"
        return f"[{self.low:g}, {self.high:g}{']' if is_top else ')'}"


class BucketFacts(Facts):
    rows: list[BucketRow]
    """Intervals and then cumulative buckets, each from the top down."""
    pairs: int | None = None
    """How many were looked at, with a score or not. In earlier releases they were the kept ones."""

    def of_kind(self, kind: str) -> list[BucketRow]:
        return [row for row in self.rows if row.kind == kind]

    @property
    def edges(self) -> list[float]:
        """Of the intervals, rising."""
        intervals = self.of_kind("interval")
        return [*(row.low for row in reversed(intervals)), intervals[0].high]


class UnknownWords(BaseModel):
    """How much of one side of a test set some training data lacks."""

    side: str
    """`source` or `reference`."""
    tokens: int
    types: int
    unknown_tokens: int
    unknown_types: int
    token_percent: float
    type_percent: float


class OovRow(UnknownWords):
    kind: str
    """That of the bucket, or `baseline` for the baseline alone, which has no edges."""
    low: float | None
    high: float | None


class OovSetting(BaseModel):
    baseline: str
    """The corpora that the buckets are added to, separated by commas."""
    testset: str


class OovFacts(Facts):
    shared: OovSetting
    """The columns that are the same in all its rows."""
    rows: list[OovRow]


class CollectionFacts(Facts):
    sentences: int
    """Of the larger side."""


class GoldRow(BaseModel):
    threshold: float
    mined: int
    correct: int
    gold: int
    precision: float
    recall: float
    f1: float


class GoldFacts(Facts):
    rows: list[GoldRow]
    """By rising threshold."""

    @property
    def best(self) -> GoldRow:
        return max(self.rows, key=lambda row: (row.f1, row.threshold))


LEXICONS = Table("lexicons", LexiconKey, LexiconFacts)
ALIGNMENT_LEXICONS = Table("alignment_lexicons", LexiconKey, AlignmentLexiconFacts)
BUCKETS = Table("buckets", ScoresKey, BucketFacts)
OOV = Table("oov", ScoresKey, OovFacts)
COLLECTIONS = Table("collections", CorpusKey, CollectionFacts)
GOLD_RESULTS = Table("gold_results", CorpusKey, GoldFacts)
