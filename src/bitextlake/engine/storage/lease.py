"""A lock for stores that have none, built on create-if-absent.

The lock is a folder of numbered files, and whoever made the highest number holds it. The holder rewrites
its file as a heartbeat, and marks it free at the end. A waiter takes the next number once the file is free,
or has not changed for `EXPIRY` seconds on the waiter's own clock. So clocks need not agree, and nobody
deletes a lock that someone else may just have taken.

A holder that stalls for longer loses the lease. `confirm` tells it so, but it can stall again right afterwards:
what must never happen twice needs a conditional write of its own.
"""

import threading
import uuid
from contextlib import suppress
from time import monotonic, sleep
from typing import Self

from bitextlake.base.errors import ConflictError
from bitextlake.base.progress import note, working
from bitextlake.engine.storage.location import Location

HEARTBEAT = 5.0
EXPIRY = 60.0
POLL = 0.3

_FREE = b"free"


class Lease:
    def __init__(self, folder: Location) -> None:
        self._folder = folder

    def __enter__(self) -> Self:
        if not self._tickets() and (stat := self._folder.stat()) and stat.is_regular:
            self._folder.delete()  # A lake that was copied from a disk has the system's lock file here.
        while True:
            with working("waiting for another run's lock"):
                self._file = self._folder / f"{self._wait_for_turn():012d}"
            # A slow waiter may recreate an old number that was cleaned up, hence the second look.
            if self._file.create_if_absent(_unique()) and (tickets := self._tickets())[-1:] == [self._file]:
                break
        for old in tickets[:-1]:
            old.delete()
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        # The work is done, and a lease that is not marked free runs out.
        with suppress(OSError):
            self._file.write_bytes(_FREE)

    def confirm(self) -> None:
        if self._tickets()[-1:] != [self._file]:
            raise ConflictError(f"This run lost the lock {self._folder} to another, after {EXPIRY:.0f} silent seconds.")

    def _tickets(self) -> list[Location]:
        return [file for file in self._folder.children() if file.name.isdigit()]

    def _wait_for_turn(self) -> int:
        seen, since = None, monotonic()
        while tickets := self._tickets():
            try:
                sign = (tickets[-1].name, tickets[-1].read_bytes())
            except FileNotFoundError:  # The next holder has cleaned it up.
                sign = (tickets[-1].name, b"")
            if sign != seen:
                seen, since = sign, monotonic()
            if sign[1] == _FREE or monotonic() - since > EXPIRY:
                return int(tickets[-1].name) + 1
            sleep(POLL)
        return 0

    def _beat(self) -> None:
        is_failing = False
        while not self._released.wait(HEARTBEAT):
            try:
                self.confirm()
                self._file.write_bytes(_unique())
                is_failing = False
            except ConflictError as error:
                note(str(error))
                return
            except Exception as error:  # Whatever the cause, a heart that stops would give the lock away.
                if not is_failing:
                    note(f"The lock could not be renewed. Trying again. {error}")
                is_failing = True


def _unique() -> bytes:
    return uuid.uuid4().hex.encode()
