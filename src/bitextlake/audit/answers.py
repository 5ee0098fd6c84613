"""What people say about a pair, and the journal in which the labelling page keeps it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, Field, ValidationError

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

    def with_remarks_of(self, other: Self) -> Self:
        """The label and its time stay."""
        comments = [self.comment, other.comment]
        longer = max(comments, key=len)
        comment = longer if all(each in longer for each in comments) else " ".join(comments)
        flags = list(dict.fromkeys([*self.flags, *other.flags]))
        return self.model_copy(update={"flags": flags, "comment": comment[:MAX_COMMENT]})

    def says_the_same(self, other: Self) -> bool:
        return (self.label, set(self.flags), self.comment) == (other.label, set(other.flags), other.comment)


def count_labels(answers: Mapping[str, Label]) -> int:
    return sum(bool(answer.label) for answer in answers.values())


def journal_entries(journal: bytes) -> Iterator[Label]:
    """In order. A line that a crash cut short was never called saved, and is passed over."""
    for line in journal.split(b"\n"):
        with suppress(ValidationError):
            yield Label.model_validate_json(line)
