"""Recognises the names of columns."""

import re
from collections.abc import Sequence
from functools import cache

from babel import Locale, UnknownLocaleError

from bitextlake.formats.reader import Hints
from bitextlake.formats.scores import NUMBER
from bitextlake.languages import Direction, language

_FILLER = r"(?:text|sentence|segment|seg|sent|string|translation)s?"
_SOURCE = re.compile(rf"(?:src|source|original)(?:[ _.-]?{_FILLER})?")
_TARGET = re.compile(rf"(?:trg|tgt|target)(?:[ _.-]?(?:{_FILLER}|1))?|translation|translated[ _]text")
_WRAPPER = rf"(?:{_FILLER}|source|target|src|tgt|trg|original|reference|lang)"
_WRAPPING = re.compile(rf"^(?:{_WRAPPER}[ _.:(-]+)+|(?:[ _.-]{_WRAPPER})+$")
# In order of preference. An aligner's score says less about a pair than a cleaner's.
_SCORES = ("bicleaner_ai_score", "bicleaner_score", "bicleaner", "laser_score", "score", "margin", "similarity")


def _folded(name: str) -> str:
    return " ".join(name[:100].casefold().split())


def _bare(name: str) -> str:
    """Without the marks that people put around a name."""
    return _folded(name).strip('#":* ')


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
    name = re.sub(r" ?\(.*\)$|\)$", "", _WRAPPING.sub("", _bare(name)))
    found = _language_names(langs).get(name) or language(name)
    if not found or found in (langs.source, langs.target) or len(name) > 3:
        return found
    # `src`, `url` and `key` are all codes of some language, and `id` is Indonesian.
    return found if len(found) == 2 and name not in ("id", "no", "src", "cat") else None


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
        [at for at, name in enumerate(names) if role.fullmatch(_bare(name))] for role in (_SOURCE, _TARGET)
    )
    return source, target


def score_column(names: Sequence[str]) -> int | None:
    folded = [re.sub("[ -]", "_", _bare(name).partition(" (")[0]) for name in names]
    return next((folded.index(name) for name in _SCORES if name in folded), None)


def named_column(names: Sequence[str], wanted: str) -> int | None:
    return next((at for at, name in enumerate(names) if _folded(name) == _folded(wanted)), None)


def asked_names(hints: Hints) -> list[str]:
    return [column for column in (hints.src_col, hints.tgt_col, hints.score_col) if column and not column.isdecimal()]


def is_header(cells: Sequence[str], hints: Hints) -> bool:
    """Whether a row names the two text columns, or one of them beside another language, a role or a score."""
    if asked := asked_names(hints):
        return all(named_column(cells, column) is not None for column in asked)
    languages, roles = {language_of(cell, hints.langs) for cell in cells} - {None}, role_columns(cells)
    if all(roles):
        return True
    if not languages & {hints.langs.source, hints.langs.target}:
        return False
    if len(cells) == 3 and re.match(NUMBER, cells[-1]):  # A scored pair, from a site's menu of languages.
        return False
    return len(languages) > 1 or any(roles) or score_column(cells) is not None
