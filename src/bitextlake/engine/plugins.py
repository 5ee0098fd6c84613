"""Users' own files: word lists, and Python code that adds fixes, rules or scorers."""

import json
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.engine.storage.locate import locate

MAX_FILE_BYTES = 16 * 2**20
_MODULE_PREFIX = "bitextlake_plugin_"

one_at_a_time = threading.RLock()
"""Held while a user's code runs, so that it need not be safe on the embedded engine's threads."""


@dataclass(frozen=True)
class Plugin:
    """Holds the file's content, so that executors need not see it, and an edit makes its results stale."""

    file: str
    code: str

    @classmethod
    def read(cls, path: str) -> "Plugin":
        return cls(locate(path).name, text_of(path))

    def names(self) -> dict[str, Any]:
        """What it defines. It runs once in each process."""
        with one_at_a_time:
            return _run(self)

    def marked(self, mark: str, check_name: Callable[[str], None]) -> dict[str, Any]:
        """Its functions that have the decorator of that name. `check_name` raises ValueError for a bad name."""
        functions = {name: value for name, value in self.names().items() if getattr(value, f"is_{mark}", None) is True}
        if not functions:
            raise UserError(f"The plug-in {self.file} has no function marked with @{mark}.")
        try:
            for name in functions:
                check_name(name)
        except ValueError as error:
            raise UserError(f"The plug-in {self.file} cannot be loaded: {error}") from error
        return functions


def text_of(path: str) -> str:
    if not (stat := locate(path).stat()):
        raise UserError(f"{locate(path).path} does not exist.")
    if not stat.is_regular or stat.size > MAX_FILE_BYTES:
        raise UserError(f"{path} is not a file of up to {MAX_FILE_BYTES >> 20} MiB.")
    content = locate(path).read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not valid UTF-8. Save it in that encoding.") from error


def located(error: BaseException) -> str:
    """An error, with the line of a plug-in that raised it."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX)
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"


@cache
def _run(plugin: Plugin) -> dict[str, Any]:
    module = ModuleType(_MODULE_PREFIX + fingerprint(plugin.code))
    sys.modules[module.__name__] = module
    try:
        exec(compile(plugin.code, plugin.file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise UserError(f"The plug-in {plugin.file} cannot be loaded: {located(error)}") from error
    return vars(module)
