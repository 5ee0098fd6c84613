"""One annotator's private link and journal, as `audit serve` keeps them on a mounted disk."""

import fcntl
import hmac
import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from bitextlake.audit.answers import Label, journal_entries
from bitextlake.audit.audits import Audit
from bitextlake.lake import LakeView


class Revision(Label):
    """An item's line in the journal, with its number among that item's lines, from 1."""

    revision: int


class ConflictError(Exception):
    """The item has changed since the page last saw it."""

    def __init__(self, stored: Revision) -> None:
        self.stored = stored


class AnswerStore:
    def __init__(self, lake: LakeView, audit: Audit, annotator: str) -> None:
        self.audit, self.annotator = audit, annotator
        self.items: list[dict[str, str]] = json.loads(audit.batch_file(lake, annotator).read_bytes())
        self._item_ids = {item["item"] for item in self.items}
        journal = audit.journal_file(lake, annotator)
        self._journal = Path(journal.path)
        self._link = self._journal.with_name(f"{annotator}.link")
        self._lock = threading.Lock()
        self._latest: dict[str, Revision] = {}
        self._last_read: tuple[int, ...] = ()
        self.token = _read_or_create_token(self._link)
        self._journal.touch()
        # The link may be new, and a server that was killed may have left a line that is not flushed yet.
        for place in (journal.parent / self._link.name, journal, journal.parent):
            place.make_durable()

    def admits(self, token: str) -> bool:
        """A link is withdrawn as soon as its file is deleted."""
        if not hmac.compare_digest(self.token.encode(), token.encode()):
            return False
        try:
            return self._link.read_text().strip() == self.token
        except FileNotFoundError:
            return False

    def latest(self) -> list[Revision]:
        with self._open_journal():
            return list(self._latest.values())

    def save(self, change: Revision) -> Revision:
        """Returns the item's revision once it is on disk. Sending a change twice stores it once.

        Raises ConflictError unless the change follows the stored revision, and ValueError for what no page would send.
        """
        scheme = self.audit.scheme
        if change.item not in self._item_ids or change.label not in (None, *scheme.labels):
            raise ValueError("unknown item or label")
        if not set(change.flags) <= set(scheme.flag_labels):
            raise ValueError("unknown flag")
        with self._open_journal() as journal:
            stored = self._latest.get(change.item) or Revision(item=change.item, label=None, revision=0)
            if change.revision != stored.revision + 1:
                if change.says_the_same(stored):
                    return stored
                raise ConflictError(stored)
            change = change.model_copy(update={"labelled_at": datetime.now(UTC)})
            # The line break comes first, so that a torn line cannot take the next one with it.
            _append(journal, b"\n" + change.model_dump_json(exclude={"revision"}).encode())
            self._latest[change.item], self._last_read = change, _signature(journal)
            return change

    @contextmanager
    def _open_journal(self) -> Iterator[FileIO]:
        """Locks it, and reads it again if it has changed, as it does when a second server is running."""
        with self._lock, FileIO(self._journal, "r+") as journal:
            fcntl.flock(journal, fcntl.LOCK_EX)
            if _signature(journal) != self._last_read:
                latest: dict[str, Revision] = {}
                for entry in journal_entries(journal.readall()):
                    number = latest[entry.item].revision + 1 if entry.item in latest else 1
                    latest[entry.item] = Revision(**entry.model_dump(), revision=number)
                self._latest, self._last_read = latest, _signature(journal)
            yield journal


def _signature(file: FileIO) -> tuple[int, ...]:
    stat = os.fstat(file.fileno())
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _append(file: FileIO, line: bytes) -> None:
    """A line that cannot be flushed is cut off again, or a later read would take it for saved."""
    end = file.seek(0, os.SEEK_END)
    try:
        while line:
            line = line[file.write(line) :]
        os.fsync(file.fileno())
    except OSError:
        with suppress(OSError):
            file.truncate(end)
        raise


def _read_or_create_token(link: Path) -> str:
    """Only the user who serves can read the file."""
    with os.fdopen(os.open(link, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        if not (token := file.read().strip()):
            file.write(token := secrets.token_urlsafe(24))
        return token
