"""Annotators' flags and comments. Unlike labels, all of them count, and a pair need not be answered to have one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import functions as F

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit
from bitextlake.audit.judged import JudgedAudit
from bitextlake.audit.tables import AUDIT_REMARKS, RemarkCount
from bitextlake.base.display import Grid, shortened
from bitextlake.engine.rows import to_arrow
from bitextlake.lake import LakeReader

SHOWN_COMMENTS = 200
_SHOWN_CHARACTERS = 40


class Remark(NamedTuple):
    """A row of `audit_remarks`."""

    lang_pair: str
    audit: str
    corpus: str
    item: str
    pair_id: int
    src: str
    tgt: str
    annotator: str
    label: str | None
    flags: list[str]
    comment: str


def remarks_of(labelled: JudgedAudit) -> list[Remark]:
    """One for each annotator and item. What was noted on the page joins a label that came in a file."""
    said: dict[tuple[str, str], list[Label]] = defaultdict(list)
    answered = [entry for each in labelled.judged for entry in each.labels.items()]
    for annotator, answer in [*answered, *labelled.unanswered]:
        said[answer.item, annotator].append(answer)
    audit, items, remarks = labelled.audit, {item.item: item for item in labelled.items}, []
    for (item, annotator), answers in sorted(said.items()):
        if any(answer.has_remark for answer in answers):
            flags = sorted({flag for answer in answers for flag in answer.flags})
            comment = " ".join(dict.fromkeys(answer.comment.strip() for answer in answers)).strip()
            pair = (items[item].corpus, item, items[item].pair_id, items[item].src, items[item].tgt)
            remarks.append(Remark(audit.lang_pair, audit.name, *pair, annotator, answers[0].label, flags, comment))
    return remarks


def count_remarks(remarks: Sequence[Remark]) -> list[RemarkCount]:
    groups: dict[tuple[str, str], list[Remark]] = defaultdict(list)
    for remark in remarks:
        groups[remark.corpus, remark.annotator].append(remark)
    return [
        RemarkCount(
            corpus=corpus,
            annotator=annotator,
            flags=Counter(flag for remark in group for flag in remark.flags),
            comments=sum(bool(remark.comment) for remark in group),
            unanswered=sum(remark.label is None for remark in group),
        )
        for (corpus, annotator), group in sorted(groups.items())
    ]


@dataclass(frozen=True)
class Comments:
    """The first of an audit's comments, and how many it has."""

    shown: list[Remark]
    total: int

    @property
    def notes(self) -> list[str]:
        if len(self.shown) == self.total:
            return []
        return [f"These are {len(self.shown):,} of {self.total:,} comments. The table audit_remarks has them all."]

    def grid(self) -> Grid:
        rows: list[list[object]] = []
        for each in self.shown:
            source, label = shortened(each.src, _SHOWN_CHARACTERS), " ".join([each.label or "unanswered", *each.flags])
            rows.append([each.lang_pair, each.corpus, each.pair_id, source, each.annotator, label, each.comment])
        headers = ["languages", "corpus", "pair", "source", "annotator", "label", "comment"]
        return Grid("Comments", headers, rows, self.notes)


def stored_comments(lake: LakeReader, audits: Sequence[Audit]) -> Comments:
    """As `audit results` last stored them. No engine starts if there are none."""
    slices = [remarks for audit in audits if (remarks := lake.current(AUDIT_REMARKS, audit.key))]
    if not (total := sum(row.comments for remarks in slices for row in remarks.facts.rows)):
        return Comments([], 0)
    comments = lake.read(AUDIT_REMARKS, [remarks.key for remarks in slices]).where(F.col("comment") != "")
    first = comments.orderBy("lang_pair", "corpus", "pair_id", "item", "annotator").limit(SHOWN_COMMENTS)
    return Comments([Remark(**row) for row in to_arrow(first.select(*Remark._fields)).to_pylist()], total)
