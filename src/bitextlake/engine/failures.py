"""Tells a user's mistake from a fault of the engine, each of which words its errors differently."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.errors.exceptions.captured import convert_exception

from bitextlake.base.errors import UserError

# SQLSTATE classes for faults in the query or in the values it computes, and not in the cluster.
_QUERY_STATES = ("0A", "21", "22", "38", "42", "P0")
# Spark Connect often has no SQLSTATE, only one of these classes.
_QUERY_ERRORS = re.compile(
    "(Analysis|Parse|IllegalArgument|UnsupportedOperation|Python|SparkRuntime"
    "|Arithmetic|NumberFormat|DateTime|ArrayIndexOutOfBounds)Exception"
)
_SAILS_UNKNOWN_COLUMN = re.compile(r"attribute ObjectName\((.*)\) is missing from the schema")
_REFUSAL = re.compile(rf"^{UserError.__module__}\.UserError: (.*)", re.MULTILINE)


@contextmanager
def workers_refusals() -> Iterator[None]:
    """Raises the UserError of a worker, which arrives as the last line of its trace."""
    try:
        yield
    except Exception as error:
        if _is_from_engine(error) and (refusal := _REFUSAL.search(str(error))):
            raise UserError(refusal[1]) from error
        raise


def complaint_about_query(error: BaseException) -> str | None:
    """What the engine says is wrong with a query, without the plan or the trace. None for any other error."""
    if not _is_from_engine(error):
        return None
    if java_error := getattr(error, "java_exception", None):
        # A broadcast is computed in another thread, which wraps what went wrong.
        error = convert_exception(java_error.getCause() or java_error)
    state = error.getSqlState() if hasattr(error, "getSqlState") else None
    if not (state.startswith(_QUERY_STATES) if state else _QUERY_ERRORS.fullmatch(type(error).__name__)):
        return None
    complaint = _gist(str(error)).removeprefix("RuntimeError: Arrow error: ")
    if unknown := _SAILS_UNKNOWN_COLUMN.search(complaint):
        return "there is no column `{}`.".format(".".join(re.findall(r'Identifier\("(.*?)"\)', unknown[1])))
    if type(error).__name__ == "UnsupportedOperationException" or "Internal error" in str(error):
        return f"{complaint}. If this is Spark SQL that the embedded engine lacks, give --engine spark."
    return complaint


def root_cause(error: BaseException) -> str:
    """One line about a fault."""
    cause = getattr(error, "java_exception", None)
    try:
        while cause and cause.getCause():
            cause = cause.getCause()
        return _gist(cause.toString() if cause else f"{type(error).__name__}: {error}")
    except Exception:
        return "Spark has stopped."


def _gist(message: str) -> str:
    message = re.split(r"\s+SQLSTATE|\s+JVM stacktrace", message)[0].strip()
    lines = message.splitlines() or [""]
    return (lines[-1] if "Traceback" in message else lines[0])[:500]


def _is_from_engine(error: BaseException) -> bool:
    return type(error).__module__.startswith(("pyspark.", "py4j."))
