"""Finds named fields among the columns of a table that does not hold pairs: a pool, human scores, a returned sheet."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.formats import headers
from bitextlake.formats.columns import TEXTS, Sample
from bitextlake.text.lid.guess import clear_language


class NoHeaderError(UserError):
    """No row names the required columns."""


class TextField(NamedTuple):
    """The field that must hold sentences. A column with an `unsure` name is taken only if no other could be meant.

    A column in the wrong language gives way to one in `language`, unless the text `may_be_untranslated`.
    """

    name: str
    language: str
    unsure: Sequence[str] = ()
    may_be_untranslated: bool = False


class Fields:
    """`wanted` has the names that each field's column may have, the likeliest first. `chosen` has a user's name or
    number for it.

    Cells to the right of the header are a sign of a stray separator, unless the table `has_margin` for notes.
    """

    def __init__(
        self,
        wanted: Mapping[str, Sequence[str]],
        required: Sequence[str],
        chosen: Mapping[str, str | None] | None = None,
        has_margin: bool = False,
        text: TextField | None = None,
    ) -> None:
        self.has_margin, self._text = has_margin, text
        self._given = {field: name for field, name in (chosen or {}).items() if name}
        self._numbers = {field: int(name) - 1 for field, name in self._given.items() if name.isdecimal()}
        named = {field: [name] for field, name in self._given.items() if field not in self._numbers}
        self._names = {field: list(map(_plain, found)) for field, found in {**wanted, **named}.items()}
        self.required = list(dict.fromkeys([*required, *self._given]))
        self._required_names = [field for field in self.required if field not in self._numbers]

    @property
    def needs_header(self) -> bool:
        """It does not if the required columns were given by number."""
        return bool(self._required_names)

    def places(self, header: Sequence[str]) -> dict[str, int] | None:
        """By the names alone. None if it is not a header."""
        places = self._named(header)
        return places | self._numbers if places and all(field in places for field in self._required_names) else None

    def names_the_text(self, cell: str) -> bool:
        return bool(self._text and self._columns(self._text.name, [cell, ""]))

    def choose(self, sample: Sample) -> dict[str, int]:
        """The column of each field. The content of the text's column outweighs its name."""
        places = (self._named(sample.names) if sample.has_header else {}) | self._numbers
        if self._text and sample.has_header and self._text.name not in self._given:
            taken = [at for field, at in places.items() if field != self._text.name]
            if (found := self._text_column(self._text, sample, taken)) is not None:
                places[self._text.name] = found
        if not all(field in places for field in self.required):
            raise self.missing(sample.name, sample.names)
        if max(places.values()) >= len(sample.names):
            raise UserError(
                f"{sample.name} has no column {max(places.values()) + 1}. Its first rows have {len(sample.names)}."
            )
        if self._text:
            advice = f"Its columns are {sample.listed()}."
            sample.check_text([places[self._text.name]], advice, is_asked=self._text.name in self._given)
        return places

    def missing(self, name: str, first: Sequence[str]) -> NoHeaderError:
        needed = " and ".join(f"{field} ({', '.join(self._names[field][:3])})" for field in self._required_names)
        return NoHeaderError(f"{name} has no header with {needed}. Its first row is {[c[:30] for c in first[:8]]}.")

    def _named(self, header: Sequence[str]) -> dict[str, int]:
        return {field: found[0] for field in self._names if (found := self._columns(field, header))}

    def _columns(self, field: str, header: Sequence[str]) -> list[int]:
        """Those that have one of the field's names, the likeliest first."""
        cells = list(map(_plain, header))
        if self._text and field == self._text.name and field not in self._given and len(header) > 1:
            code = self._text.language
            is_its = [headers.language_of(cell, Direction(code, "en")) == code for cell in header]
            cells = [code if is_its[at] and not headers.may_name_ids(cell) else cell for at, cell in enumerate(cells)]
        return [at for name in self._names[field] for at, cell in enumerate(cells) if cell == name]

    def _text_column(self, text: TextField, sample: Sample, taken: Sequence[int]) -> int | None:
        named = self._columns(text.name, sample.names)
        sentences = [at for at in sample.of_kind(*TEXTS) if not sample.holds_notes(at) and not _is_label(sample, at)]
        others = [at for at in sentences if at not in taken]
        for at in named:
            if at in sentences or (sample.may_be_text(at) and not (others and _is_label(sample, at))):
                rivals = [other for other in others if other not in named and not sample.is_short(other)]
                if rivals and _plain(sample.names[at]) in text.unsure:
                    raise UserError(
                        f"In {sample.name}, both {sample.names[at]!r} and {sample.names[rivals[0]]!r} could be the "
                        f"{text.name}. Name that column {self._names[text.name][0]!r}."
                    )
                return _in_the_language(text, sample, at, others)
        # A column that is named for another language is not a stand-in.
        others = [at for at in others if not headers.language_of(sample.names[at], Direction(text.language, "en"))]
        others = [at for at in others if not sample.is_short(at)] or [at for at in others if at in sample.texts()]
        return others[0] if len(others) == 1 else None


def _in_the_language(text: TextField, sample: Sample, named: int, others: Sequence[int]) -> int:
    """The named column, unless it is clearly in another language and one other column clearly in the text's."""
    if text.may_be_untranslated or len(others) < 2:
        return named
    code = text.language
    found = {at: clear_language(sample.columns[at], [code]) for at in {named, *others}}
    fitting = [at for at in others if found[at] == code]
    return fitting[0] if found[named] and found[named] != code and len(fitting) == 1 else named


def _is_label(sample: Sample, at: int) -> bool:
    return sample.kinds[at] in TEXTS and sample.is_short(at) and sample.is_like_labels(at)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
