"""Finds the jobs, and builds one from a user's options."""

from collections.abc import Callable, Mapping
from importlib import import_module

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bitextlake.app.job import Job
from bitextlake.app.overview import JOBS_PACKAGE, job_names
from bitextlake.base.errors import UserError, suggestion


def jobs() -> dict[str, type[Job]]:
    """Every job that a file of `jobs/` defines, by name."""
    return {name: job_named(name) for name in job_names()}


def job_named(name: str) -> type[Job]:
    """Loads only that job's file."""
    if name not in job_names():
        if longer := [each for each in job_names() if each.startswith(f"{name} ")]:
            raise UserError(f"{name} needs a second word: {', '.join(longer)}.")
        raise UserError(f"There is no command {name!r}. {suggestion(name, job_names())}")
    defined = vars(import_module(f"{JOBS_PACKAGE}.{name.replace(' ', '_')}")).values()
    [kind] = (
        kind for kind in defined if isinstance(kind, type) and issubclass(kind, Job) and vars(kind).get("name") == name
    )
    return kind


def build(name: str, options: Mapping[str, object], spell: Callable[[str], str] = str) -> Job:
    """The job with those options. `spell` gives an option's name as the user would have typed it."""
    kind = job_named(name)
    try:
        return kind.model_validate(options)
    except ValidationError as invalid:
        # A misspelt key is the likely reason for a missing one.
        first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise UserError(_explain(first, kind, spell)) from None


def _explain(error: ErrorDetails, kind: type[Job], spell: Callable[[str], str]) -> str:
    option = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
        return f"{kind.name} has no option {spell(option)}. {suggestion(spell(option), map(spell, kind.model_fields))}"
    if error["type"] == "missing":
        return f"{kind.name} needs {spell(option)}. {kind.model_fields[option].description}"
    if error["type"] == "value_error":
        problem = error["msg"].removeprefix("Value error, ")
    else:
        problem = f"{error['msg'].replace('Input should', 'should')}, not {str(error['input'])[:80]!r}"
    return f"{spell(option) if option else kind.name}: {problem}."
