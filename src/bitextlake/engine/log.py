"""The file that takes Spark's output and the traces of faults."""

import os
import time
from functools import cache
from typing import IO

from bitextlake.engine.machine import cache_folder

KEPT_DAYS = 14


@cache
def log_file() -> IO[str]:
    """This process's log, open for appending. Old logs are removed."""
    folder = cache_folder() / "logs"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    oldest = time.strftime("%Y%m%d", time.localtime(time.time() - KEPT_DAYS * 86400))
    for old in folder.glob("*.log"):
        if old.name < oldest:
            old.unlink(missing_ok=True)
    return (folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log").open("a", 1, "utf-8", "replace")
