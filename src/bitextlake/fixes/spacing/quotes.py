"""Tells whether a quotation mark that stands between spaces opens, closes or is an apostrophe."""

from collections.abc import Sequence
from typing import NamedTuple

from bitextlake.fixes.spacing.typography import Typography

LEFT, RIGHT, BOTH = 1, 2, 3
"""The neighbours that a token is joined to."""

_FAMILIES = [{*'"„“”‟', "``", "''"}, set("'‚‘’`"), set("«»"), set("‹›")]
"""A mark may close a quotation that another of its family opened."""
QUOTES = frozenset().union(*_FAMILIES)
_APOSTROPHES = frozenset("'’‘")
_ENDS = frozenset(".,;:?!)]،؛؟।")


class _Reading(NamedTuple):
    """Of the marks up to the one at `at`."""

    score: float
    at: int = 0
    join: int = 0
    earlier: "_Reading | None" = None


def quote_joins(tokens: Sequence[str], places: Sequence[int], style: Typography) -> dict[int, int]:
    """For the marks at these places. `tokens` starts and ends with an empty one."""
    joins = {at: join for at in places if tokens[at] in _APOSTROPHES and (join := _as_apostrophe(tokens, at, style))}
    for family in _FAMILIES:
        marks = [at for at in places if tokens[at] in family and at not in joins]
        if len(marks) == 1 and _precedes_ending(tokens, marks[0], style):
            joins[marks[0]] = BOTH
        elif marks:
            joins |= _paired(tokens, marks, style)
    return joins


def _as_apostrophe(tokens: Sequence[str], at: int, style: Typography) -> int:
    before, after = tokens[at - 1], tokens[at + 1]
    if style.apostrophe_before.match(f"{after} {tokens[min(at + 2, len(tokens) - 1)]}"):
        return RIGHT
    return BOTH if style.apostrophe_inside.fullmatch(f"{before[-20:]} {after[:20]}") else 0


def _precedes_ending(tokens: Sequence[str], at: int, style: Typography) -> bool:
    """As in `Kennedy'ego`. Only a mark that has no partner is taken so."""
    before, mark, after = tokens[at - 1 : at + 2]
    return style.sets_off_endings and mark in _APOSTROPHES and before[-1:].isalpha() and after.islower()


def _paired(tokens: Sequence[str], marks: Sequence[int], style: Typography) -> dict[int, int]:
    """The best reading. Marks open and close by turns, but a quotation may begin before the line or end after it."""
    outside, inside = _Reading(0), _Reading(-1)
    for at in marks:
        opens = _opens(tokens, at, style)
        alone = outside.score - (1 if _may_end_word(tokens, at, style) else 4)
        closing = (inside.score, inside) if inside.score >= alone else (alone, outside)
        opening = (outside.score, outside) if outside.score >= inside.score - 4 else (inside.score - 4, inside)
        outside = _Reading(closing[0] - opens, at, LEFT, closing[1])
        inside = _Reading(opening[0] + opens, at, RIGHT, opening[1])
    reading, joins = outside if outside.score >= inside.score - 1 else inside, {}
    while reading.earlier:
        at, join = reading.at, reading.join
        joins[at] = BOTH if join == RIGHT and style.prefix.fullmatch(tokens[at - 1]) else join
        reading = reading.earlier
    return joins


def _opens(tokens: Sequence[str], at: int, style: Typography) -> float:
    """Above 0 if the mark seems to open a quotation, and below if it seems to close one."""
    before, mark, after = tokens[at - 1 : at + 2]
    if mark in ("„", "‚", "`", "``") or before in ("", "(", "["):
        return 9
    if not after or after in _ENDS:
        return -9
    shape = 0 if mark in ('"', "'") else 1 if mark in style.opening_quotes else -1
    if before == ":":
        return shape + 2
    if before in _ENDS:
        return shape - (0.5 if after[0].islower() else 0.1 if before in ".?!" else -0.1)
    return shape + (0.3 if after[0].isupper() else 0.1) - 0.5 * _may_end_word(tokens, at, style)


def _may_end_word(tokens: Sequence[str], at: int, style: Typography) -> bool:
    return tokens[at] in ("'", "’") and tokens[at - 1].endswith(style.before_last_apostrophe)
