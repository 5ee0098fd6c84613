"""Users' tests of the text itself: block lists and Python plug-ins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import ahocorasick
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.checks.options import check_rule_name
from bitextlake.checks.rule import BLOCK_LIST_RULE
from bitextlake.engine.plugins import Plugin, located, one_at_a_time, text_of
from bitextlake.text.buffers import Array
from bitextlake.text.normalise import safe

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
    plugins: tuple[Plugin, ...]

    @classmethod
    def read(cls, block_lists: Sequence[str], plugins: Sequence[str]) -> "TextRules":
        lines = [safe(line) for path in block_lists for line in text_of(path).splitlines()]
        terms = _words(pa.array([line for line in lines if not line.startswith("#")], pa.string()))
        rules = cls(tuple(sorted(set(terms) - {" "})), tuple(map(Plugin.read, plugins)))
        if block_lists and not rules.terms:
            raise UserError(f"The block list {block_lists[0]} has no words.")
        if len(set(rules.names)) < len(rules.names):
            raise UserError("Two plug-in rules have the same name.")
        return rules

    @property
    def names(self) -> list[str]:
        names = [name for plugin in self.plugins for name in _tests(plugin)]
        return [BLOCK_LIST_RULE, *names] if self.terms else names

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.terms, [(plugin.file, plugin.code) for plugin in self.plugins])

    def blocks(self, texts: pa.Array) -> Array:
        """Whether each text has a term of the block lists."""
        if not self.terms:
            return np.zeros(len(texts), np.bool_)
        search = _automaton(self.terms).iter
        return np.array([next(search(text), None) is not None for text in _words(texts)], np.bool_)

    def apply(self, sources: pa.Array, targets: pa.Array) -> dict[str, Array]:
        """Whether each pair fails each rule."""
        failed = {}
        if self.terms:
            failed[BLOCK_LIST_RULE] = self.blocks(sources) | self.blocks(targets)
        pairs = list(zip(sources.to_pylist(), targets.to_pylist(), strict=True)) if self.plugins else []
        for name, test in (item for plugin in self.plugins for item in _tests(plugin).items()):
            try:
                with one_at_a_time:
                    failed[name] = np.array([bool(test(*pair)) for pair in pairs], np.bool_)
            except (Exception, SystemExit) as error:
                raise UserError(f"The plug-in rule {name} raised {located(error)}") from error
        return failed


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


def _tests(plugin: Plugin) -> dict[str, Callable[[str, str], object]]:
    return plugin.marked("rule", check_rule_name)
