"""The commands that there are. Nothing here loads a job, so `bitextlake --help` is quick."""

import ast
import pkgutil
from functools import cache
from importlib import import_module
from importlib.resources import files

JOBS_PACKAGE = "bitextlake.jobs"


@cache
def job_names() -> list[str]:
    """`audit sample` is in `jobs/audit_sample.py`."""
    return [file.name.replace("_", " ") for file in pkgutil.iter_modules(import_module(JOBS_PACKAGE).__path__)]


def overview() -> str:
    width = max(map(len, job_names()))
    lines = ["usage: bitextlake COMMAND [OPTION...]", "", "Curates parallel corpora in Delta tables.", ""]
    lines += [f"  {name:<{width}} {_docstring(name).splitlines()[0]}" for name in job_names()]
    return "\n".join([*lines, "", "`bitextlake COMMAND --help` lists a command's options."])


def _docstring(name: str) -> str:
    """That of the class which has that `name`, read from its source."""
    source = (files(JOBS_PACKAGE) / f"{name.replace(' ', '_')}.py").read_text("utf-8")
    classes = (node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    [job] = (node for node in classes if f"name = {name!r}" in map(ast.unparse, node.body))
    return ast.get_docstring(job) or ""
