"""The `bitextlake` command."""

import errno
import gc
import io
import json
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import datetime
from importlib.metadata import version
from typing import Any, ClassVar, Protocol

from bitextlake.app.overview import job_names, overview
from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.progress import announce_compiling, note
from bitextlake.engine.log import log_file

FAULT = 1
BAD_INPUT = 2
INTERRUPTED = 130

_BAD_PATHS = (PermissionError, NotADirectoryError, IsADirectoryError, FileExistsError)
_SAME_SIGNAL_SECONDS = 1.0
_interrupted = threading.Event()


class _Named(Protocol):
    name: ClassVar[str]


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # By default the collector runs every 700 objects, and spends a tenth of a short command on the libraries' own.
    gc.set_threshold(100_000)
    arguments = sys.argv[1:] if arguments is None else arguments
    if "status" in arguments[:1]:  # It keeps nearly all that it makes, which for a large lake is a million objects.
        gc.disable()
    announce_compiling.set()
    # A scheduler's SIGTERM unwinds like Ctrl-C, which removes temporary files.
    _on_signals(_interrupt)
    code = run_command(arguments)
    if not _interrupted.is_set():
        _on_signals(lambda *_: os._exit(code))  # The work is done, and only the engine is left to stop.
    gc.freeze()  # Python would go through every object once more as it exits.
    sys.exit(code)


def submit(kind: type[_Named]) -> None:
    """Runs that job with the process's arguments. This is what `spark-submit jobs/NAME.py` calls."""
    main([*kind.name.split(), *sys.argv[1:]])


def _on_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _interrupt(*_: object) -> None:
    """Libraries log the interruption with its trace, or turn it into an error of their own. A later one kills."""
    _interrupted.set()
    logging.disable()
    threading.excepthook = lambda _: None
    sys.unraisablehook = _interrupt_again
    first = time.monotonic()
    # A wrapper such as `timeout` passes on a signal that this process has also got directly.
    _on_signals(lambda *_: time.monotonic() - first > _SAME_SIGNAL_SECONDS and os._exit(INTERRUPTED))
    raise KeyboardInterrupt


def _interrupt_again(ignored: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finaliser or in a callback from C, and the command would go on."""
    if ignored.exc_type is KeyboardInterrupt:
        signal.signal(signal.SIGALRM, _interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.01)


def run_command(arguments: Sequence[str]) -> int:
    """Runs one command in this process, and returns its exit code."""
    history: list[dict[str, Any]] = []
    if "--json" not in arguments or {"-h", "--help"} & set(arguments):
        return _attempt(arguments, history)[0]
    with redirect_stdout(io.StringIO()) as output:
        code, error = _attempt([argument for argument in arguments if argument != "--json"], history)
    rows = [row | {"options": json.loads(row["options"])} for row in history]
    summary = {"exit_code": code, "error": error, "output": output.getvalue(), "jobs": rows}
    print(json.dumps(summary, ensure_ascii=False, default=datetime.isoformat))
    return code


def _attempt(arguments: Sequence[str], history: list[dict[str, Any]]) -> tuple[int, str | None]:
    try:
        _dispatch(arguments, history)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Exception, KeyboardInterrupt) as error:
        code, message = _explain(error)
        note(f"bitextlake: {message}")
        return code, message
    return 0, None


def _explain(error: BaseException) -> tuple[int, str]:
    if isinstance(error, KeyboardInterrupt) or (_interrupted.is_set() and not isinstance(error, UserError)):
        return INTERRUPTED, "Interrupted. Run the same command again to finish."
    if isinstance(error, (UserError, *_BAD_PATHS)) or getattr(error, "errno", 0) in (errno.EROFS, errno.ENAMETOOLONG):
        return BAD_INPUT, str(error)
    if isinstance(error, OSError | ConflictError):
        return FAULT, str(error)

    from bitextlake.engine.failures import root_cause  # noqa: PLC0415  It loads PySpark.

    traceback.print_exception(error, file=log_file())
    return FAULT, f"{root_cause(error)}\nThe trace is in {log_file().name}"


def _dispatch(arguments: Sequence[str], history: list[dict[str, Any]]) -> None:
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(overview())
    elif arguments[0] == "--version":
        print(f"bitextlake {version('bitextlake')}")
    elif arguments[0].startswith("-"):
        raise UserError(f"The command comes first, as in `bitextlake status {arguments[0]} ...`.")
    else:
        # It loads PySpark, which the overview does without, and which takes long enough for a Ctrl-C to fall in it.
        from bitextlake.app.command import run_job  # noqa: PLC0415

        words = 2 if " ".join(arguments[:2]) in job_names() else 1
        if summary := run_job(" ".join(arguments[:words]), arguments[words:], history):
            print(summary)
