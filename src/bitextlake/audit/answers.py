"""What people say about a pair, and the files in which the labelling page keeps it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, Field, ValidationError

from bitextlake.audit.audits import Audit
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Lake

MAX_COMMENT = 2000


class Label(BaseModel):
    """All that one annotator says about one item. With a `label` of None the item is unanswered."""

    item: str
    label: str | None
    flags: list[str] = []
    comment: str = Field("", max_length=MAX_COMMENT)
    labelled_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def has_remark(self) -> bool:
        return bool(self.flags or self.comment.strip())

    def with_remarks_of(self, other: "Label") -> "Label":
        """The label and its time stay."""
        comments = [self.comment, other.comment]
        longer = max(comments, key=len)
        comment = longer if all(each in longer for each in comments) else " ".join(comments)
        flags = list(dict.fromkeys([*self.flags, *other.flags]))
        return self.model_copy(update={"flags": flags, "comment": comment[:MAX_COMMENT]})

    def says_the_same(self, other: "Label | None") -> bool:
        if other is None:
            return False
        return (self.label, set(self.flags), self.comment) == (other.label, set(other.flags), other.comment)


def count_labels(answers: Mapping[str, Label]) -> int:
    return sum(bool(answer.label) for answer in answers.values())


def batch_file(lake: Lake, audit: Audit, annotator: str) -> Location:
    return audit.folder(lake) / f"{annotator}.items.json"


def journal_file(lake: Lake, audit: Audit, annotator: str) -> Location:
    """It has a line of JSON for each change, and an item's last line counts."""
    return audit.folder(lake) / f"{annotator}.answers.jsonl"


def journal_entries(journal: bytes) -> Iterator[Label]:
    """In order. A line that a crash cut short was never called saved, and is passed over."""
    for line in journal.split(b"\n"):
        with suppress(ValidationError):
            yield Label.model_validate_json(line)


def page_answers(lake: Lake, audit: Audit, annotator: str) -> dict[str, Label] | None:
    """The items that have a label, a flag or a comment. None if the lake has no journal for the annotator."""
    journal = journal_file(lake, audit, annotator)
    if not journal.exists():
        return None
    latest = {entry.item: entry for entry in journal_entries(journal.read_bytes())}
    return {item: entry for item, entry in latest.items() if entry.label or entry.has_remark}
