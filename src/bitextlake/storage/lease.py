"""A lock for stores that have none, built on create-if-absent.

The lock is a folder of numbered files, and whoever made the highest number holds it. The holder rewrites
its file as a heartbeat, and marks it free at the end. A waiter takes the next number once the file is free,
or has not changed for `EXPIRY` seconds on the waiter's own clock. So clocks need not agree, and nobody
deletes a lock that someone else may just have taken.
"""

import itertools
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bitextlake.storage.hadoop import HadoopLocation

HEARTBEAT = 5.0
EXPIRY = 60.0
POLL = 0.3

_FREE = b"free"


class Lease:
    def __init__(self, folder: "HadoopLocation") -> None:
        self._folder = folder
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> None:
        while True:
            self._file = self._folder / f"{self._wait_for_turn():012d}"
            # A slow waiter may recreate an old number that was cleaned up, hence the second look.
            if self._file.create_if_absent() and (tickets := self._tickets())[-1] == self._file:
                break
        self._heart.start()
        for old in tickets[:-1]:
            old.delete()

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        self._write(_FREE)

    def _tickets(self) -> list["HadoopLocation"]:
        return [file for file in self._folder.children() if file.name.isdigit()]

    def _wait_for_turn(self) -> int:
        seen, since = None, time.monotonic()
        while tickets := self._tickets():
            try:
                sign = (tickets[-1].name, tickets[-1].read_bytes())
            except OSError:  # The holder is rewriting it, or the next holder has cleaned it up.
                sign = (tickets[-1].name, b"")
            if sign != seen:
                seen, since = sign, time.monotonic()
            if sign[1] == _FREE or time.monotonic() - since > EXPIRY:
                return int(tickets[-1].name) + 1
            time.sleep(POLL)
        return 0

    def _beat(self) -> None:
        for count in itertools.count():
            if self._released.wait(HEARTBEAT):
                return
            self._write(str(count).encode())

    def _write(self, content: bytes) -> None:
        with self._file.create() as stream:
            stream.write(content)
