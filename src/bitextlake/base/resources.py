"""The data files that are installed with the package."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Some builds lack the fast one.


def shipped(folder: str, suffix: str) -> dict[str, str]:
    """The text of each file in `conf`, `pipelines` or `schemas`, by its name without the suffix."""
    entries = sorted(files(f"bitextlake.{folder}").iterdir(), key=lambda file: file.name)
    return {f.name.removesuffix(suffix): f.read_text("utf-8") for f in entries if f.name.endswith(suffix)}


@cache
def conf(name: str) -> dict[str, Any]:
    """A file of `conf`. Every scalar is a string, so that Norwegian (`no`) is not false. Callers share the result."""
    return dict(yaml.load(shipped("conf", ".yaml")[name], _LOADER))
