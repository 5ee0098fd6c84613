"""A driver for test_two_drivers: commits one slice at each of several agreed instants."""

import sys
import time
from pathlib import Path

from bitextlake.engine.storage.locate import locate
from tests.lake.slices import opened, staged

folder, uri, name, other, rounds = Path(sys.argv[1]), *sys.argv[2:]
lake = opened(locate(uri))
for step in range(int(rounds)):
    changes = staged(lake, f"{name}{step}", step)
    (folder / f"{name}{step}.ready").touch()
    deadline = time.monotonic() + 120
    while not (folder / f"{other}{step}.ready").exists():
        assert time.monotonic() < deadline
        time.sleep(0.001)
    lake.commit(changes)
