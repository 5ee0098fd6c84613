"""The tables of audits, and the facts that the lake records about their slices."""

from typing import Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel

from bitextlake.audit.answers import Label
from bitextlake.audit.scheme import Scheme
from bitextlake.lake import Facts, Table

Row = TypeVar("Row", bound=BaseModel)


class AuditKey(NamedTuple):
    lang_pair: str
    audit: str


class SampledCorpus(BaseModel):
    fingerprint: str
    """Of the slice that it was drawn from. Empty if it has items of several versions."""
    sizes: dict[int, int]
    """How many pairs each stratum had."""
    edges: list[float] = []
    """The scores between the strata."""


class AuditFacts(Facts):
    scheme: Scheme
    direction: str
    population: Literal["released", "kept", "test"] = "released"
    despite: str | None = None
    """A scorer whose threshold was ignored, so that the kept pairs were sampled along with those below it."""
    imported: bool = False
    """Whether the items came with their labels."""
    items: int = 0
    corpora: dict[str, SampledCorpus] = {}
    annotators: dict[str, int] = {}
    """How many items each was given."""
    settings: str | None = None
    """The fingerprint of a sample's options."""
    drawn_from: dict[str, tuple[str, str | None]] = {}
    """By corpus: the name of the slice that was sampled, and its fingerprint then."""


class LabelsKey(NamedTuple):
    lang_pair: str
    audit: str
    annotator: str
    channel: str

    @property
    def audit_key(self) -> AuditKey:
        return AuditKey(self.lang_pair, self.audit)


class LabelFacts(Facts):
    labels: int
    unanswered: list[Label] = []
    """The flags and comments on pairs without a label, which make no rows."""


class Share(BaseModel):
    """A row of `audit_results`."""

    corpus: str
    label: str
    count: int
    labelled: int
    share: float
    ci_low: float
    ci_high: float
    population: int


class Agreement(BaseModel):
    """A row of `audit_agreement`."""

    first: str
    second: str
    items: int
    agreement: float
    kappa: float | None
    kappa_low: float | None
    kappa_high: float | None
    good_kappa: float | None
    confusion: list[list[int]]


class Threshold(BaseModel):
    """A row of `audit_thresholds`."""

    corpus: str
    scorer: str
    predicted: bool
    threshold: float
    labelled: int
    precision: float
    ci_low: float
    ci_high: float
    pairs: int


class RemarkCount(BaseModel):
    corpus: str
    annotator: str
    flags: dict[str, int]
    comments: int
    unanswered: int
    """Pairs with a flag or a comment, and no label."""


class ResultFacts(Facts, Generic[Row]):
    rows: list[Row]
    precision: float = 0.0
    """The share of good pairs that a threshold was asked to give."""


AUDIT_ITEMS = Table("audit_items", AuditKey, AuditFacts)
LABELS = Table("labels", LabelsKey, LabelFacts)
AUDIT_RESULTS = Table("audit_results", AuditKey, ResultFacts[Share])
AUDIT_AGREEMENT = Table("audit_agreement", AuditKey, ResultFacts[Agreement])
AUDIT_THRESHOLDS = Table("audit_thresholds", AuditKey, ResultFacts[Threshold])
AUDIT_REMARKS = Table("audit_remarks", AuditKey, ResultFacts[RemarkCount])
