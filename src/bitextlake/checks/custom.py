"""Users' tests of the text itself: block lists and Python plug-ins."""

import json
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

import ahocorasick
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.checks.options import check_rule_name
from bitextlake.checks.rules import BLOCK_LIST_RULE
from bitextlake.errors import UserError
from bitextlake.lake.state import fingerprint
from bitextlake.storage.locate import locate
from bitextlake.text.buffers import Array
from bitextlake.text.normalise import safe

MAX_FILE_BYTES = 16 * 2**20

PairTest = TypeVar("PairTest", bound=Callable[[str, str], object])

_UNSPACED = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}])"


def rule(test: PairTest) -> PairTest:
    """Makes a function of a plug-in a rule. It gets the two texts, and returns true if the pair fails."""
    test.is_rule = True  # type: ignore[attr-defined]
    return test


@dataclass(frozen=True)
class TextRules:
    """Holds the files' content, so that executors need not see them, and an edit makes the findings stale."""

    terms: tuple[str, ...]
    plugins: tuple[tuple[str, str], ...]

    @classmethod
    def read(cls, block_lists: Sequence[str], plugins: Sequence[str]) -> "TextRules":
        lines = [safe(line) for path in block_lists for line in _text_of(path).splitlines()]
        terms = _words(pa.array([line for line in lines if not line.startswith("#")], pa.string()))
        found = cls(tuple(sorted(set(terms) - {" "})), tuple((locate(path).name, _text_of(path)) for path in plugins))
        if block_lists and not found.terms:
            raise UserError(f"The block list {block_lists[0]} has no words.")
        if len(set(found.names)) < len(found.names):
            raise UserError("Two plug-in rules have the same name.")
        return found

    @property
    def names(self) -> list[str]:
        return [BLOCK_LIST_RULE] * bool(self.terms) + [name for plugin in self.plugins for name in _tests(*plugin)]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.terms, self.plugins)

    def apply(self, sources: pa.Array, targets: pa.Array) -> dict[str, Array]:
        """Whether each pair fails each rule."""
        failed = {}
        if self.terms:
            search = _automaton(self.terms).iter
            blocked = [[next(search(text), None) is not None for text in _words(side)] for side in (sources, targets)]
            failed[BLOCK_LIST_RULE] = np.any(blocked, axis=0)
        pairs = list(zip(sources.to_pylist(), targets.to_pylist(), strict=True)) if self.plugins else []
        for name, test in (item for plugin in self.plugins for item in _tests(*plugin).items()):
            try:
                failed[name] = np.array([bool(test(*pair)) for pair in pairs], np.bool_)
            except Exception as error:
                raise UserError(f"The plug-in rule {name} raised {_located(error)}") from error
        return failed


def _text_of(path: str) -> str:
    stat = locate(path).stat()
    if not stat or not stat.is_regular or stat.size > MAX_FILE_BYTES:
        raise UserError(f"{path} is not a file of up to {MAX_FILE_BYTES >> 20} MiB.")
    content = locate(path).read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not valid UTF-8. Save it in that encoding.") from error


def _words(texts: pa.Array) -> list[str]:
    """Each word between single spaces, so that a search finds whole words. Without spaces, a character is one."""
    spaced = pc.binary_join_element_wise(" ", pc.replace_substring_regex(texts, _UNSPACED, r" \1 "), " ", "")
    return [text.casefold() for text in pc.replace_substring_regex(spaced, r"[^\pL\pM\pN]+", " ").to_pylist()]


@cache
def _automaton(terms: tuple[str, ...]) -> Any:
    automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
    for term in terms:
        automaton.add_word(term)
    automaton.make_automaton()
    return automaton


@cache
def _tests(file: str, code: str) -> dict[str, Callable[[str, str], object]]:
    module = ModuleType(f"bitextlake_plugin_{fingerprint(code)}")
    sys.modules[module.__name__] = module
    try:
        exec(compile(code, file, "exec"), vars(module))
        tests = {name: test for name, test in vars(module).items() if getattr(test, "is_rule", None) is True}
        for name in tests:
            check_rule_name(name)
    except Exception as error:
        raise UserError(f"The plug-in {file} cannot be loaded: {_located(error)}") from error
    if not tests:
        raise UserError(f"The plug-in {file} has no function marked with @rule.")
    return tests


def _located(error: Exception) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/" not in frame.filename]
    return f"{type(error).__name__}: {error}" + (
        f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    )
