"""A bitextlake command as a real process, with something done to it at a chosen moment.

driver.py kill N COMMAND...            SIGKILL for the driver and its children at the Nth moment
driver.py meet FOLDER,ME,OTHER ...     waits for another driver before each commit of `pairs`
driver.py stall STEP COMMAND...        SIGSTOP just before it first writes the state or a table for `pairs`
driver.py limit BYTES COMMAND...       no file may grow past that size
"""

import itertools
import os
import resource
import signal
import sys
import time
from pathlib import Path

from bitextlake.app.cli import main
from bitextlake.curation.export.destination import Destination
from bitextlake.lake.lake import Lake
from bitextlake.lake.state_store import StateStore
from bitextlake.lake.table_files import TableFiles
from bitextlake.lake.table_log import TableLog

WRITES = [
    (TableFiles, "stage"),
    (TableFiles, "stage_mapped"),
    (TableFiles, "stage_batches"),
    (StateStore, "save"),
    (TableLog, "commit"),
    (StateStore, "mark_complete"),
    (Destination, "write"),
    (Destination, "publish"),
]
STALLS = {"state": (StateStore, "save"), "table": (TableLog, "_make_next_version")}


def at_each_moment(happen, patch=setattr):
    """Calls `happen` after each step that writes to the lake or to an export."""

    def followed(step):
        def call(*arguments, **options):
            result = step(*arguments, **options)
            happen()
            return result

        return call

    for owner, name in WRITES:
        patch(owner, name, followed(getattr(owner, name)))


def kill(moment):
    os.setpgid(0, 0)
    moments = itertools.count(1)
    at_each_moment(lambda: next(moments) == int(moment) and os.killpg(0, signal.SIGKILL))


def meet(party):
    (folder, me, other), commit, waiting = party.split(","), Lake.commit, True

    def together(self, changes, *more):
        nonlocal waiting
        if waiting and changes[0].table == "pairs":
            waiting, deadline = False, time.monotonic() + 300
            Path(folder, me).touch()
            while not Path(folder, other).exists():
                assert time.monotonic() < deadline
                time.sleep(0.001)
        commit(self, changes, *more)

    Lake.commit = together


def stall(step):
    (owner, name), commit = STALLS[step], Lake.commit
    write = getattr(owner, name)

    def frozen(*arguments):
        setattr(owner, name, write)
        os.kill(os.getpid(), signal.SIGSTOP)
        return write(*arguments)

    def armed(self, changes, *more):
        if changes[0].table == "pairs":
            Lake.commit = commit
            setattr(owner, name, frozen)
        commit(self, changes, *more)

    Lake.commit = armed


def limit(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))


if __name__ == "__main__":
    {"kill": kill, "meet": meet, "stall": stall, "limit": limit}[sys.argv[1]](sys.argv[2])
    main(sys.argv[3:])
