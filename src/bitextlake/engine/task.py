"""What a kernel may know about the task that runs it."""

import subprocess
import threading
from dataclasses import dataclass, field

from pyspark import TaskContext


@dataclass(frozen=True)
class Task:
    """Tasks that run side by side have consecutive numbers. So many `threads` may share what a process has loaded."""

    number: int
    cpus: int = 1
    threads: int = 1
    gpus: list[str] = field(default_factory=list)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise InterruptedError("The task was cancelled.")


class _OfThread(threading.local):
    task: Task | None = None


of_thread = _OfThread()
"""The embedded engine sets its task."""


def current_task() -> Task | None:
    """None on the driver."""
    if of_thread.task:
        return of_thread.task
    if not (context := TaskContext.get()):
        return None
    assigned = context.resources().get("gpu")
    return Task(context.partitionId(), context.cpus(), gpus=assigned.addresses if assigned else [])


def kill_if_cancelled(process: "subprocess.Popen[str]") -> None:
    """Ties a program to the task that started it. Spark does so itself, but nothing can kill a thread."""

    def watch(task: Task) -> None:
        while process.poll() is None:
            if task.cancelled.wait(0.2):
                process.kill()
                return

    if task := of_thread.task:
        threading.Thread(target=watch, args=(task,), daemon=True).start()
