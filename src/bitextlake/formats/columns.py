"""What the columns of a table hold, judged by their first cells and never by their names."""

import re
from collections.abc import Sequence
from enum import StrEnum
from os.path import commonprefix
from statistics import StatisticsError, correlation, fmean

from bitextlake.base.errors import UserError
from bitextlake.base.languages import language
from bitextlake.formats import markup
from bitextlake.formats.scores import MISSING, NUMBER, plain_digits

SAMPLE_ROWS = 1000

Rows = Sequence[Sequence[str]]


class Kind(StrEnum):
    """A value is what a message says that the column holds."""

    NOTHING = "nothing"
    ADDRESSES = "URLs"
    WHOLE_NUMBERS = "whole numbers"
    NUMBERS = "numbers"
    DATES = "dates"
    CODES = "language codes"
    LISTS = "lists"
    JSON = "JSON"
    MARKUP = "markup"
    CONSTANT = "one value throughout"
    LABELS = "labels"
    WORDS = "words"
    TEXT = "text"


TEXTS = (Kind.TEXT, Kind.WORDS)
FIGURES = (Kind.NUMBERS, Kind.WHOLE_NUMBERS, Kind.ADDRESSES, Kind.DATES)

_HOST = r"(?:[a-z0-9-]+\.)+[a-z]{2,}"
_PATTERNS = {
    Kind.ADDRESSES: re.compile(
        rf"(?:https?|ftp)://\S*( [a-z]+://\S*)*$|www\.\S+$|(?://|[\w.+-]+@)?{_HOST}(?::[0-9]+)?(?:[/?#]\S*)?$"
    ),
    Kind.WHOLE_NUMBERS: re.compile(r"[+-]?[0-9]+$"),
    Kind.NUMBERS: re.compile(NUMBER),
    Kind.DATES: re.compile(r"[0-9]+[:./-][0-9][0-9 :.,/+TZ-]*$"),
    Kind.JSON: markup.OBJECT,
    Kind.LISTS: markup.LIST,
    Kind.MARKUP: markup.ELEMENT,
    Kind.WORDS: re.compile(r"[!-~]+$"),
}
_CODE = re.compile(r"([a-z]{2,3}|[A-Z]{2,3})([-_]\w{2,4})*")
_LICENCE = re.compile(r"(?i)cc[ -]?(by|0)\b|creative commons")
_MISSING = re.compile(MISSING)
_USUAL_SHARE = 0.8
_LONGEST_NUMBER = 40
_LONGEST_LABEL = 30
_SHARED_START = 20
_RELATED_LENGTHS = 0.6
_UNRELATED_LENGTHS = 0.3
# In fewer rows, a side may well be a number or repeat itself.
_ROWS_TO_JUDGE_KIND = 3
_ROWS_TO_JUDGE_CONSTANT = 5


def kind_of(cells: Sequence[str]) -> Kind:
    """The kind that nearly all of the cells have."""
    cells = [cell.strip() for cell in cells]
    cells = [cell for cell in cells if not _MISSING.match(cell)] or list(filter(None, cells))
    if not cells:
        return Kind.NOTHING
    cells = [plain_digits(cell) if len(cell) < _LONGEST_NUMBER and _has_digit(cell) else cell for cell in cells]
    kind = next((kind for kind, pattern in _PATTERNS.items() if _usually(pattern, cells)), Kind.TEXT)
    if kind == Kind.WHOLE_NUMBERS and any(not _PATTERNS[kind].match(c) and re.match(NUMBER, c) for c in cells):
        return Kind.NUMBERS
    return Kind.CODES if kind == Kind.WORDS and _are_codes(cells) else kind


def _has_digit(cell: str) -> bool:
    return cell[0].isdigit() or cell[-1].isdigit()


def _usually(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    misses_left = len(cells) - _USUAL_SHARE * len(cells)
    for cell in cells:
        if not pattern.match(cell):
            misses_left -= 1
            if misses_left <= 0:
                return False
    return True


def _are_codes(cells: Sequence[str]) -> bool:
    """`cat` and `dog` are the codes of some languages too, so three letters alone must repeat."""
    distinct = set(cells)
    if not _usually(_CODE, cells) or not (2 * len(distinct) <= len(cells) or all(len(c) != 3 for c in distinct)):
        return False
    codes = {cell for cell in distinct if language(cell)}
    return sum(cell in codes for cell in cells) > _USUAL_SHARE * len(cells)


class Sample:
    """The first rows of a table, all of one width, and its header if it has one. It should hold `sides` texts."""

    def __init__(self, name: str, header: Sequence[str] | None, rows: Rows, width: int, sides: int = 2) -> None:
        self.name, self._sides = name, sides
        self.has_header = header is not None
        self.size = min(len(rows), SAMPLE_ROWS)
        self.columns = [[row[at].strip() for row in rows[:SAMPLE_ROWS]] for at in range(width)]
        self.kinds = [kind_of(column) for column in self.columns]
        self._mark_constants(rows)
        names: dict[str, None] = {}
        for at, cell in enumerate([*(header or []), *[""] * width][:width]):
            label = cell.strip() or str(at + 1)
            names[f"{label} ({at + 1})" if label in names else label] = None
        self.names = tuple(names)

    def _mark_constants(self, rows: Rows) -> None:
        """Unless every column is constant, as in a file of duplicates."""
        texts = self.of_kind(*TEXTS)
        constants = [at for at in texts if all(row[at].strip() == self.columns[at][0] for row in rows)]
        constants = constants if len(rows) > 1 else []
        varying = len(texts) - len(constants)
        if varying >= self._sides or (varying and len(rows) >= _ROWS_TO_JUDGE_CONSTANT):
            for at in constants:
                self.kinds[at] = Kind.CONSTANT

    def of_kind(self, *kinds: Kind) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind in kinds]

    def may_be_text(self, at: int) -> bool:
        return self.kinds[at] in (*TEXTS, Kind.NOTHING)

    def texts(self) -> list[int]:
        """The columns of text, without those of labels, ids and notes."""
        return [at for at in self.of_kind(*TEXTS) if not self.holds_labels(at) and not self.holds_notes(at)]

    def holds_labels(self, at: int) -> bool:
        """Single words may also be a side of a glossary. Labels repeat, hold digits, or follow the sentences."""
        follows_sentences = self.kinds[:at].count(Kind.TEXT) >= self._sides
        return self.kinds[at] == Kind.WORDS and (follows_sentences or self.is_like_labels(at))

    def is_like_labels(self, at: int) -> bool:
        """Whether its cells repeat, or are single words with the digits and marks of an id."""
        cells = self._filled(at)
        ids = sum(bool(re.search(r"[0-9_/]|\w\.\w", cell)) for cell in cells) if self.kinds[at] == Kind.WORDS else 0
        return 2 * len(set(cells)) <= len(cells) or 2 * ids > len(cells)

    def holds_notes(self, at: int) -> bool:
        """Whether its cells are a licence, or one formula with a name or number at its end."""
        cells = self._filled(at)
        is_formula = len(set(cells)) >= _ROWS_TO_JUDGE_KIND and len(commonprefix(cells)) >= _SHARED_START  # noqa: RUF071
        is_last = self.kinds[:at].count(Kind.TEXT) + self.kinds[:at].count(Kind.WORDS) >= self._sides
        return bool(cells) and ((is_formula and is_last) or _usually(_LICENCE, cells))

    def is_short(self, at: int) -> bool:
        return fmean(map(len, self._filled(at))) <= _LONGEST_LABEL

    def misfit(self, at: int, other: int) -> float:
        """How unlike two columns of text are in length. It is in bytes, which differ less between scripts."""
        sizes = [fmean(len(cell.encode()) for cell in self._filled(column)) for column in (at, other)]
        return max(sizes) / min(sizes)

    def is_likelier_partner(self, rival: int, at: int, other: int) -> bool:
        """Whether the lengths in `other` rise and fall with those in `rival`, and have nothing to do with `at`."""
        return (
            self.size >= _ROWS_TO_JUDGE_CONSTANT
            and self._length_correlation(rival, other) > _RELATED_LENGTHS
            and self._length_correlation(at, other) < _UNRELATED_LENGTHS
        )

    def _length_correlation(self, at: int, other: int) -> float:
        try:
            return correlation(list(map(len, self.columns[at])), list(map(len, self.columns[other])))
        except StatisticsError:  # One has a single length throughout.
            return 0

    def check_text(self, columns: Sequence[int], advice: str, is_asked: bool = False) -> None:
        """Refuses chosen columns that hold no text. Only the user can vouch for one that repeats itself or has tags."""
        allowed = (Kind.CONSTANT, Kind.MARKUP) if is_asked else ()
        wrong = [at for at in columns if not self.may_be_text(at) and self.kinds[at] not in allowed]
        has_others = len(self.of_kind(Kind.TEXT)) >= min(self._sides, len(set(columns) - set(wrong)) + 1)
        is_plain = any(self.kinds[at] in (Kind.ADDRESSES, Kind.JSON, Kind.LISTS) for at in wrong)
        if wrong and (has_others or is_plain or self.size >= _ROWS_TO_JUDGE_KIND):
            found = " and ".join(f"{column_title(self.names[at])} holds {self.kinds[at]}" for at in wrong)
            raise UserError(f"In {self.name}, {found}, not sentences. {advice}".strip())

    def listed(self) -> str:
        return ", ".join(f"{name[:30]!r} ({kind})" for name, kind in zip(self.names[:30], self.kinds, strict=False))

    def _filled(self, at: int) -> list[str]:
        return list(filter(None, self.columns[at]))


def column_title(name: str) -> str:
    return f"column {name}" if name.isdecimal() else repr(name)
