"""Recognises the names of columns."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from babel import Locale, UnknownLocaleError

from bitextlake.base.languages import Direction, language
from bitextlake.formats.columns import FIGURES, Kind, Rows, Sample, kind_of
from bitextlake.formats.reader import Hints
from bitextlake.formats.scores import MISSING, NUMBER

_FILLER = r"(?:text|sentence|segment|seg|sent|string|translation)s?"
_SOURCE = re.compile(rf"(?:src|source|original)(?:[ _.-]?{_FILLER})?")
_TARGET = re.compile(rf"(?:trg|tgt|target)(?:[ _.-]?(?:{_FILLER}|1))?|translation|translated[ _]text")
# As other languages and tools have them. They count only in a header that lacks the names above.
_OTHER_SOURCE = re.compile(
    r"(?:ausgangs|quell|original|bron|käll|kilde)(?:text|tekst|satz|segment|sprache)|quelle|input(?:[ _]text)?"
    r"|(?:texte|phrase|segment) (?:source|original|d'origine)|(?:texto (?:de )?)?(?:origen|origem|fuente|original)"
    r"|(?:testo (?:di )?)?(?:origine|originale|partenza)|tekst źródłowy|оригинал|исходный текст|原文|源文本?|원문"
)
_OTHER_TARGET = re.compile(
    r"(?:ziel|doel|mål)(?:text|tekst|satz|segment|sprache)|ziel|übersetzung|vertaling|output(?:[ _]text)?|reference"
    r"|(?:(?:texte|phrase|segment) )?cible|traduction|(?:texto (?:de )?)?(?:destino|traducido)|traducción|tradução"
    r"|(?:testo (?:di )?)?(?:destinazione|arrivo)|traduzione|traducere|tłumaczenie|перевод|[译譯訳]文|目标文本|번역문?"
)
_PLAIN_TEXT = re.compile(r"text|sentence|segment")
_LANGUAGE_OF_ROW = (
    re.compile(r"(?:src|source|from)[ _.-]?(?:lang(?:uage)?|locale)(?:[ _.-]?code)?|lang(?:uage)?[ _]?(?:1|src)"),
    re.compile(r"(?:trg|tgt|target|to)[ _.-]?(?:lang(?:uage)?|locale)(?:[ _.-]?code)?|lang(?:uage)?[ _]?(?:2|tgt)"),
)
_DIRECTION_OF_ROW = re.compile(r"lp|lang(?:uage)?[ _.-]?pair|langs|direction")
_NAME = re.compile(r"[^\W\d][\w.-]*(?: [\w.-]+){0,2}(?<!\.)")
_NUMBERED_NAME = re.compile(r"(.+?)(?:[ _.-]?[0-9]|[ _.-][a-z])")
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
    """The language in a column name such as `de`, `German`, `Deutsch (Schweiz)`, `text_de` or `translation.de`.

    For one of `langs`, it is the code given there.
    """
    return langs.own_code(found) if (found := _stated_language(name, langs)) else None


def _stated_language(name: str, langs: Direction) -> str | None:
    name = re.sub(r" ?\(.*\)$|\)$", "", _WRAPPING.sub("", _bare(name)))
    found = _language_names(langs).get(name) or language(name)
    if not found or langs.own_code(found) in (langs.source, langs.target) or len(name) > 3:
        return found
    # `src`, `url` and `key` are all codes of some language, and `id` is Indonesian.
    return found if len(found) == 2 and name not in ("id", "no", "src", "cat") else None


def language_columns(names: Sequence[str], langs: Direction) -> tuple[list[int], list[int]]:
    """The columns that are named for the source language, and for the target language."""
    found = [language_of(name, langs) for name in names]
    sides = [[at for at, code in enumerate(found) if code == wanted] for wanted in (langs.source, langs.target)]
    # Beside `Indonesian` or `translation.id`, a column named `id` is not the text.
    sides = [[at for at in side if not may_name_ids(names[at])] or side for side in sides]
    # Of `ps` and `pbt`, the very code that was asked for is meant.
    source, target = ([at for at in side if _stated_language(names[at], langs) == found[at]] or side for side in sides)
    return source, target


def may_name_ids(name: str) -> bool:
    """These are also the codes of Indonesian and Norwegian."""
    return _folded(name) in ("id", "no")


def role_columns(names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that are named as a source, and as a target."""
    return (
        _matching(names, _SOURCE) or _matching(names, _OTHER_SOURCE),
        _matching(names, _TARGET) or _matching(names, _OTHER_TARGET),
    )


def text_columns(names: Sequence[str]) -> list[int]:
    """The columns that are named as a text, without a language or a role."""
    return _matching(names, _PLAIN_TEXT)


def row_language_columns(names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns that are named as giving each row's source language, and its target language."""
    return _matching(names, _LANGUAGE_OF_ROW[0]), _matching(names, _LANGUAGE_OF_ROW[1])


def direction_columns(names: Sequence[str]) -> list[int]:
    """The columns that are named as giving both of each row's languages."""
    return _matching(names, _DIRECTION_OF_ROW)


def _matching(names: Sequence[str], pattern: re.Pattern[str]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(_bare(name))]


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


def names_a_text(cell: str, hints: Hints) -> bool:
    is_asked = any(column and named_column([cell], column) is not None for column in (hints.src_col, hints.tgt_col))
    return bool(is_asked or language_of(cell, hints.langs) or any(role_columns([cell])) or text_columns([cell]))


def stands_out_as_header(cells: Sequence[str], below: Rows) -> bool:
    """For a first row of names that say nothing about the texts. `Introduction`, `Einleitung` is still a pair."""
    names = {at: _bare(cell) for at, cell in enumerate(cells) if cell.strip()}
    below = [row[-len(cells) :] for row in below if len(row) in (len(cells), len(cells) + 1)]
    if len(names) < 2 or not below or not all(_NAME.fullmatch(name) for name in names.values()):
        return False
    kinds = {at: kind_of([row[at] for row in below]) for at in names}
    for at, name in names.items():
        if kinds[at] in FIGURES and kind_of([name]) not in FIGURES and not re.match(MISSING, name):
            return True
    texts = [name for at, name in names.items() if kinds[at] in (Kind.TEXT, Kind.WORDS)]
    stems = [found[1] for name in set(texts) if (found := _NUMBERED_NAME.fullmatch(name))]
    identifiers = {name for at, name in names.items() if kinds[at] == Kind.TEXT and re.fullmatch(r"\w+_\w+", name)}
    is_text_and_role = bool(text_columns(texts) and role_columns(texts)[1])
    return len(set(stems)) < len(stems) or len(identifiers) > 1 or is_text_and_role


def aligned(header: Sequence[str], below: Rows, is_text_name: Callable[[str], bool]) -> list[str]:
    """R writes row names without a name of their own, so its header is one cell short, and belongs to the right."""
    rows = [row for row in below if len(row) == len(header) + 1]
    if 2 * len(rows) <= sum(map(any, below)):
        return list(header)
    sample = Sample("", None, rows, len(header) + 1, sides=len(header) + 1)
    named, texts = [at for at, cell in enumerate(header) if is_text_name(cell)], sample.texts()
    gain = sum((at + 1 in texts) - (at in texts) for at in named)
    has_row_names = len(set(sample.columns[0])) == sample.size and 0 not in texts and any(sample.columns[-1])
    is_short = has_row_names and (gain > 0 or (gain == 0 and sample.kinds[0] == Kind.WHOLE_NUMBERS))
    return ["", *header] if is_short else list(header)


def repeats(header: Sequence[str], row: Sequence[str]) -> bool:
    """Files that were joined end to end have their header again, perhaps after a byte order mark."""
    starts_alike = bool(header and row) and row[0].lstrip("\ufeff") == header[0]
    return starts_alike and list(row[1 : len(header)]) == list(header[1:])
