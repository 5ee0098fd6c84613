"""What this process may use: a folder for its cache, and cores and memory within the limits of its container."""

import math
import os
from pathlib import Path

from platformdirs import user_cache_path

_CGROUP = Path("/sys/fs/cgroup")


def cache_folder() -> Path:
    return Path(os.environ.get("BITEXTLAKE_CACHE") or user_cache_path("bitextlake")).absolute()


def usable_cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _limit("cpu.max") or _limit("cpu/cpu.cfs_quota_us") + _limit("cpu/cpu.cfs_period_us")
    return min(count, math.ceil(quota[0] / quota[1])) if len(quota) == 2 else count


def memory_bytes() -> int:
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *_limit("memory.max"), *_limit("memory/memory.limit_in_bytes")])


def _limit(name: str) -> list[int]:
    """The numbers in a file of the control group. A limit that is not set reads "max" or -1."""
    try:
        return [int(word) for word in (_CGROUP / name).read_text().split() if word.isdecimal()]
    except OSError:
        return []
