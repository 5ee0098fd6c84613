"""Users' own fixes: regular expressions and Python plug-ins. Each runs once, after the built-in ones."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.base.languages import language, same_language
from bitextlake.engine.plugins import Plugin, located, one_at_a_time
from bitextlake.fixes.fix import shipped_fixes

ALL = "all"
"""For --no-fix."""

Rewrite = Callable[[pa.Array, str], pa.Array]
"""From texts and their language to the new texts."""
TextFix = TypeVar("TextFix", bound=Callable[[str, str], str])


def fix(function: TextFix) -> TextFix:
    """Makes a function of a plug-in a fix. It gets a side and the code of its language, and returns the new text."""
    function.is_fix = True  # type: ignore[attr-defined]
    return function


def check_fix_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        raise ValueError(f"{name[:70]!r} cannot name a fix. Use lower-case letters, digits and underscores")
    if name in (ALL, *shipped_fixes()):
        raise ValueError(f"{name} is the name of a built-in fix")


@dataclass(frozen=True)
class Substitution:
    pattern: str
    replacement: str
    language: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `/PATTERN/REPLACEMENT/LANGUAGE`. The language is optional, and any mark may stand for the slash."""
        parts = text[1:].split(text[0]) if re.match(r"[^\w\s\\]", text) else []
        if len(parts) != 3 or not parts[0]:
            raise ValueError(
                f"{text!r} is not /PATTERN/REPLACEMENT/. If one of the two has a slash, put another mark around "
                "them, as in #PATTERN#REPLACEMENT#"
            )
        pattern, replacement, code = parts
        if code and not language(code):
            raise ValueError(f"only a language code, such as de, may follow the replacement, and not {code!r}")
        try:
            pc.replace_substring_regex(pa.array([""]), pattern, replacement)
        except pa.ArrowInvalid as error:
            raise ValueError(f"{text!r} does not follow RE2's syntax. {error}") from None
        if r"\C" in re.findall(r"\\.", pattern):
            raise ValueError(r"\C matches one byte, and could cut a character. Write . for any character")
        if re.search(r"\$\d|\$\{\d", replacement):
            raise ValueError(r"write the first group as \1, and not as $1")
        return cls(pattern, replacement, language(code))

    def __call__(self, texts: pa.Array, code: str) -> pa.Array:
        if self.language and not same_language(self.language, code):
            return texts
        return pc.replace_substring_regex(texts, self.pattern, self.replacement)


def rewrites_in(plugin: Plugin) -> dict[str, Rewrite]:
    functions = plugin.marked("fix", check_fix_name)
    return {name: partial(_call_for_each, name, function) for name, function in functions.items()}


def _call_for_each(name: str, function: Callable[[str, str], str], texts: pa.Array, code: str) -> pa.Array:
    try:
        with one_at_a_time:
            results = [text and function(text, code) for text in texts.to_pylist()]
    except SystemExit as error:
        raise UserError(f"The plug-in fix {name} tried to exit. It must always return the text.") from error
    except Exception as error:
        raise UserError(f"The plug-in fix {name} raised {located(error)}") from error
    if others := [result for result in results if not isinstance(result, str)]:
        raise UserError(f"The plug-in fix {name} returned {type(others[0]).__name__}. It must always return the text.")
    try:
        return pa.array(results, texts.type)
    except UnicodeEncodeError:
        raise UserError(f"The plug-in fix {name} returned a lone surrogate, which is no character.") from None
