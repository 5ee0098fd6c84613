"""Finds what the files of a package define, so that adding a rule, a format, a scorer or a metric is adding a file.

The order is that of the files' names, and within a file that of the definitions.
"""

import inspect
import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def defined_in(package: str, kind: type[T]) -> list[type[T]]:
    """The subclasses of `kind` that the package's modules define, but for abstract ones and those named `_So`."""
    classes = (
        value
        for module in _modules(package)
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__ and kind in value.__mro__[1:]
    )
    return [each for each in dict.fromkeys(classes) if not inspect.isabstract(each) and each.__name__[0] != "_"]


@cache
def _modules(package: str) -> list[ModuleType]:
    """Imports them, also from a zip. Of a package within it, only `__init__` counts."""
    names = sorted(file.name for file in pkgutil.iter_modules(import_module(package).__path__))
    return [import_module(f"{package}.{name}") for name in names if name != "__main__"]
