"""What `audit serve` keeps on disk for one annotator: the batch, the private link, and a journal of answers."""

import json
import os
import secrets
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bitextlake.audit.audits import Audit
from bitextlake.lake.lake import Lake
from bitextlake.storage.location import Location

MAX_COMMENT = 2000


class Label(BaseModel):
    """A `label` of None takes an earlier one back."""

    item: str
    label: str | None
    flags: list[str] = []
    comment: str = Field("", max_length=MAX_COMMENT)
    labelled_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


def batch_file(lake: Lake, audit: Audit, annotator: str) -> Location:
    return audit.folder(lake) / f"{annotator}.items.json"


def _journal(lake: Lake, audit: Audit, annotator: str) -> Location:
    return audit.folder(lake) / f"{annotator}.answers.jsonl"


def served_labels(lake: Lake, audit: Audit, annotator: str) -> dict[str, Label]:
    """The latest for each item. A line that a crash cut short was never acknowledged, and is passed over."""
    journal, latest = _journal(lake, audit, annotator), {}
    for line in journal.read_bytes().split(b"\n") if journal.exists() else []:
        try:
            found = Label.model_validate_json(line)
        except ValidationError:
            continue
        latest[found.item] = found
    return {item: found for item, found in latest.items() if found.label}


class Desk:
    """One annotator's work on a mounted lake."""

    def __init__(self, lake: Lake, audit: Audit, annotator: str) -> None:
        self._lake, self.audit, self.annotator, self._lock = lake, audit, annotator, threading.Lock()
        self.items: list[dict[str, str]] = json.loads(batch_file(lake, audit, annotator).read_bytes())
        self._ids, self._journal = {item["item"] for item in self.items}, Path(_journal(lake, audit, annotator).path)
        secret = self._journal.with_name(f"{annotator}.link")
        with os.fdopen(os.open(secret, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
            self.token = file.read().strip() or secrets.token_urlsafe(24)
            if not file.tell():
                file.write(self.token)
                file.flush()
                os.fsync(file.fileno())
        self._journal.touch()
        folder = os.open(self._journal.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def labels(self) -> dict[str, Label]:
        return served_labels(self._lake, self.audit, self.annotator)

    def save(self, answer: dict[str, Any]) -> None:
        """Returns once it is on disk. Raises ValueError for what the page would never send."""
        label, scheme = Label.model_validate(answer | {"labelled_at": datetime.now(UTC)}), self.audit.scheme
        if label.item not in self._ids or label.label not in (None, *scheme.labels):
            raise ValueError("unknown item or label")
        if not set(label.flags) <= set(scheme.flag_labels):
            raise ValueError("unknown flag")
        with self._lock, self._journal.open("ab") as file:
            # The line break comes first, so that a torn line cannot take the next one with it.
            file.write(b"\n" + label.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
