"""Annotators' flags and comments. Unlike labels, all of them count, and a pair need not be answered to have one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.sql import functions as F

from bitextlake.audit.answers import Label
from bitextlake.audit.audits import Audit, Item
from bitextlake.audit.labels import Judged, unanswered_remarks
from bitextlake.base.display import Grid, shortened
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.lake import Lake

SHOWN_COMMENTS = 200
_SHOWN_CHARACTERS = 40

Remark = dict[str, Any]
"""A row of `audit_remarks`."""


def remarks_of(lake: Lake, audit: Audit, items: Sequence[Item], judged: Sequence[Judged]) -> list[Remark]:
    """One for each annotator and item. What was noted on the page joins a label that came in a file."""
    said: dict[tuple[str, str], list[Label]] = defaultdict(list)
    answered = [entry for each in judged for entry in each.labels.items()]
    for annotator, answer in [*answered, *unanswered_remarks(lake, audit)]:
        said[answer.item, annotator].append(answer)
    items_by_id = {item["item"]: item for item in items}
    return [
        {name: items_by_id[item][name] for name in ("corpus", "item", "pair_id", "src", "tgt")}
        | {
            "annotator": annotator,
            "label": answers[0].label,
            "flags": sorted({flag for answer in answers for flag in answer.flags}),
            "comment": " ".join(dict.fromkeys(answer.comment.strip() for answer in answers)).strip(),
        }
        for (item, annotator), answers in sorted(said.items())
        if any(answer.has_remark for answer in answers)
    ]


def count_remarks(remarks: Sequence[Remark]) -> list[dict[str, Any]]:
    """By corpus and annotator."""
    groups: dict[tuple[str, str], list[Remark]] = defaultdict(list)
    for remark in remarks:
        groups[remark["corpus"], remark["annotator"]].append(remark)
    return [
        {
            "corpus": corpus,
            "annotator": annotator,
            "flags": dict(Counter(flag for remark in group for flag in remark["flags"])),
            "comments": sum(bool(remark["comment"]) for remark in group),
            "unanswered": sum(remark["label"] is None for remark in group),
        }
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
        rows: list[list[object]] = [
            [
                *(remark[name] for name in ("lang_pair", "corpus", "pair_id")),
                shortened(remark["src"], _SHOWN_CHARACTERS),
                remark["annotator"],
                " ".join([remark["label"] or "unanswered", *remark["flags"]]),
                remark["comment"],
            ]
            for remark in self.shown
        ]
        headers = ["languages", "corpus", "pair", "source", "annotator", "label", "comment"]
        return Grid("Comments", headers, rows, self.notes)


def stored_comments(lake: Lake, audits: Sequence[Audit]) -> Comments:
    """As `audit results` last stored them. No engine starts if there are none."""
    slices = [made for audit in audits if (made := lake.state.get("audit_remarks", audit.made.key)) and not made.stale]
    total = sum(row["comments"] for made in slices for row in made.details["rows"])
    if not total:
        return Comments([], 0)
    comments = lake.read("audit_remarks", [made.key for made in slices]).where(F.col("comment") != "")
    first = comments.orderBy("lang_pair", "corpus", "pair_id", "item", "annotator").limit(SHOWN_COMMENTS)
    return Comments(to_arrow(first).to_pylist(), total)
