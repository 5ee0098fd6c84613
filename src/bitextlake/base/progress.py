"""Notes and progress, on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

TERMINAL_INTERVAL = 1.0
LOG_INTERVAL = 15.0

announce_compiling = threading.Event()
"""Set while the user has yet to be told why the first run after an installation is slow."""

_CLEAR_LINE = "\r\x1b[K"
_activities: list[tuple[str, Callable[[], str]]] = []


def note(message: str) -> None:
    # In one write, so that the notes of two threads do not share a line.
    print((_CLEAR_LINE if sys.stderr.isatty() else "") + message + "\n", end="", file=sys.stderr, flush=True)


@contextmanager
def working(label: str, detail: Callable[[], str] = str) -> Iterator[None]:
    """Reports at intervals while the block runs. Where blocks nest, the innermost detail shows."""
    _activities.append((label, detail))  # Blocks of other threads may end in another order.
    finished = threading.Event()
    reporter = threading.Thread(target=_report, args=(finished,), daemon=True)
    if len(_activities) == 1:
        reporter.start()
    try:
        yield
    finally:
        finished.set()
        if reporter.is_alive():
            reporter.join()
        _activities.remove((label, detail))


def _report(finished: threading.Event) -> None:
    began = time.monotonic()
    terminal = sys.stderr.isatty()
    while not finished.wait(TERMINAL_INTERVAL if terminal else LOG_INTERVAL):
        activities = list(_activities)
        labels = ": ".join(label for label, _ in activities)
        elapsed = timedelta(seconds=round(time.monotonic() - began))
        line = f"[{elapsed}] {labels} {activities[-1][1]()}".rstrip()
        print(_CLEAR_LINE + line[:79] if terminal else line + "\n", end="", file=sys.stderr, flush=True)
    if terminal:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
