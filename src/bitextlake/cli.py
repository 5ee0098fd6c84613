"""The `bitextlake` command."""

import errno
import inspect
import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version

from bitextlake.errors import ConflictError, UserError
from bitextlake.frame.discovery import job_named, jobs
from bitextlake.frame.flags import parse_flags
from bitextlake.progress import note

FAULT = 1
BAD_INPUT = 2
INTERRUPTED = 130

_BAD_PATHS = (PermissionError, NotADirectoryError, IsADirectoryError, FileExistsError)


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A scheduler's SIGTERM unwinds like Ctrl-C, which removes temporary files.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.exit(run_command(sys.argv[1:] if arguments is None else arguments))


def run_command(arguments: Sequence[str]) -> int:
    """Runs one command in this process, and returns its exit code."""
    try:
        _dispatch(arguments)
        sys.stdout.flush()
    except UserError as error:
        note(f"bitextlake: {error}")
        return BAD_INPUT
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, ConflictError) as error:
        note(f"bitextlake: {error}")
        bad_path = isinstance(error, _BAD_PATHS) or getattr(error, "errno", 0) in (errno.EROFS, errno.ENAMETOOLONG)
        return BAD_INPUT if bad_path else FAULT
    except KeyboardInterrupt:
        note("bitextlake: Interrupted. Run the same command again to finish.")
        return INTERRUPTED
    except Exception as error:
        from bitextlake.spark.log import log_file

        traceback.print_exception(error, file=log_file())
        note(f"bitextlake: {_root_cause(error)}\nThe trace is in {log_file().name}")
        return FAULT
    return 0


def _dispatch(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(_overview())
    elif arguments[0] == "--version":
        print(f"bitextlake {version('bitextlake')}")
    elif arguments[0].startswith("-"):
        raise UserError(f"The command comes first, as in `bitextlake status {arguments[0]} ...`.")
    else:
        words = 2 if " ".join(arguments[:2]) in jobs() else 1
        job = parse_flags(job_named(" ".join(arguments[:words])), arguments[words:])

        from bitextlake.frame.runner import execute

        if summary := execute(job).summary:
            print(summary)


def _overview() -> str:
    lines = ["usage: bitextlake COMMAND [OPTION...]", "", "Curates parallel corpora in Delta tables, with Spark.", ""]
    lines += [f"  {name:<9} {str(inspect.getdoc(kind)).splitlines()[0]}" for name, kind in jobs().items()]
    return "\n".join([*lines, "", "`bitextlake COMMAND --help` lists a command's options."])


def _root_cause(error: Exception) -> str:
    cause = getattr(error, "java_exception", None)
    try:
        while cause and cause.getCause():
            cause = cause.getCause()
        text = cause.toString() if cause else f"{type(error).__name__}: {error}"
    except Exception:
        text = "Spark has stopped."
    lines = text.strip().splitlines()
    return str(lines[-1] if "Traceback" in text else lines[0])[:500]
