"""Recognises the names of columns."""

import re
from collections.abc import Sequence
from functools import cache

from babel import Locale, UnknownLocaleError

from bitextlake.formats.reader import Hints
from bitextlake.languages import Direction, language

_FILLER = r"(?:text|sentence|segment|seg|sent|string|translation)s?"
_SOURCE = re.compile(rf"(?:src|source|original)(?:[ _.-]?{_FILLER})?")
_TARGET = re.compile(rf"(?:trg|tgt|target)(?:[ _.-]?(?:{_FILLER}|1))?|translation|translated[ _]text")
_WRAPPING = re.compile(rf"^(?:{_FILLER}|source|target|src|tgt|trg)[ _.:(-]+|[ _.-]{_FILLER}$")
# In order of preference. An aligner's score says less about a pair than a cleaner's.
_SCORES = ("bicleaner_ai_score", "bicleaner_score", "bicleaner", "laser_score", "score", "margin", "similarity")


def _folded(name: str) -> str:
    return " ".join(name[:100].casefold().split())


@cache
def _language_names(langs: Direction) -> dict[str, str]:
    """The code of each language, by its name in English and in the two given languages."""
    names: dict[str, str] = {}
    for reader in (langs.target, langs.source, "en"):
        try:
            known = Locale.parse(reader).languages
        except (UnknownLocaleError, ValueError):
            continue
        names |= {name.casefold(): found for code, name in known.items() if (found := language(code))}
    return names


def language_of(name: str, langs: Direction) -> str | None:
    """The language in a column name such as `de`, `German`, `Deutsch (Schweiz)`, `text_de` or `translation.de`."""
    name = re.sub(r" ?\(.*\)$|\)$", "", _WRAPPING.sub("", _folded(name)))
    found = _language_names(langs).get(name) or language(name)
    # `src`, `url` and `key` are all codes of some language, and `id` is Indonesian.
    return (
        found
        if found in (langs.source, langs.target) or len(name) > 3 or (name not in ("id", "no") and len(name) == 2)
        else None
    )


def language_columns(names: Sequence[str], langs: Direction) -> tuple[list[int], list[int]]:
    """The columns that are named for the source language, and for the target language."""
    found = [language_of(name, langs) for name in names]
    sides = [[at for at, code in enumerate(found) if code == wanted] for wanted in (langs.source, langs.target)]
    # Beside `Indonesian` or `translation.id`, a column named `id` is not the text.
    source, target = ([at for at in side if _folded(names[at]) not in ("id", "no")] or side for side in sides)
    return source, target


def role_columns(names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that are named as a source, and as a target."""
    source, target = (
        [at for at, name in enumerate(names) if role.fullmatch(_folded(name))] for role in (_SOURCE, _TARGET)
    )
    return source, target


def score_column(names: Sequence[str]) -> int | None:
    folded = [re.sub("[ -]", "_", _folded(name)) for name in names]
    return next((folded.index(name) for name in _SCORES if name in folded), None)


def named_column(names: Sequence[str], wanted: str) -> int | None:
    return next((at for at, name in enumerate(names) if _folded(name) == _folded(wanted)), None)


def is_header(cells: Sequence[str], hints: Hints) -> bool:
    """Whether a row names the two text columns, or names one of them beside another language."""
    asked = [column for column in (hints.src_col, hints.tgt_col, hints.score_col) if column and not column.isdecimal()]
    if asked:
        return all(named_column(cells, column) is not None for column in asked)
    languages = {language_of(cell, hints.langs) for cell in cells} - {None}
    return (len(languages) > 1 and bool(languages & {hints.langs.source, hints.langs.target})) or all(
        role_columns(cells)
    )
