"""Whether the numbers of two sides disagree."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, compiled, next_point, unpack
from bitextlake.text.grams import mix

_NUMBER = re.compile(r"\d+(?:[.,:'’٫٬]\d+| \d{3}(?!\d))*")
_DIGITS = re.compile(r"\d+")
_GROUPING = re.compile(r"(?<=[0-9])[^0-9:](?=(?:[0-9]{2},)*[0-9]{3}(?![0-9]))")
# Beside such a word, 2.5 may stand for 2,500,000, and 3 million for 300 ten-thousands.
_SCALE = (
    r"(?i)[万萬亿億千百만억]|ล้าน|หมื่น|แสน|लाख|करोड़|লাখ|কোটি|lakh|crore|thousand|hundred|illion|illiard|tausend"
    r"|млн|млрд|тыс|(^|[^\pL\pN_])mi[lo]|\p{Nd} ?(k|m|bn)($|[^\pL\pN_])"
)
_CLOCK = re.compile(r"(?i)\d ?[ap]\.? ?m\b")

Parts = tuple[str, ...]
Number = tuple[set[Parts], set[Parts]]


def numbers_differ(sources: pa.Array, targets: pa.Array, languages: Sequence[str]) -> Array:
    """Whether each side has a number that the other lacks. One alone may have been written out in words."""
    ours, theirs = _digit_runs(*unpack(sources), _digit_values()), _digit_runs(*unpack(targets), _digit_values())
    differ = (ours != 0) & (theirs != 0) & (ours != theirs)
    rows = np.flatnonzero(differ)
    sources, targets = sources.take(rows), targets.take(rows)
    rescaled = pc.or_(pc.match_substring_regex(sources, _SCALE), pc.match_substring_regex(targets, _SCALE))
    differ[rows] = list(map(_differ, sources.to_pylist(), targets.to_pylist(), rescaled.to_pylist()))
    return np.asarray(differ)


@cache
def _digit_values() -> Array:
    """For each code point, its value as a digit plus one, or zero. Digits occur in the first two planes."""
    values = np.zeros(0x110000, np.uint8)
    for digit in re.findall(r"\d", "".join(map(chr, range(0x20000)))):
        values[ord(digit)] = int(digit) + 1
    return values


@compiled
def _digit_runs(data: Array, offsets: Array, values: Array) -> Array:
    """A hash of each text's runs of digits, or 0 if it has none. Most pairs agree on it."""
    result = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(result)):
        at, run = offsets[row], np.uint64(0)
        while at < offsets[row + 1]:
            point, at = next_point(data, at)
            if values[point]:
                run = run * np.uint64(31) + np.uint64(values[point])
            elif run:
                result[row], run = result[row] * np.uint64(31) + mix(run), np.uint64(0)
        if run:
            result[row] = result[row] * np.uint64(31) + mix(run)
    return result


def _differ(src: str, tgt: str, rescaled: bool) -> bool:
    ours, theirs = _numbers(src, rescaled), _numbers(tgt, rescaled)
    return _any_missing(ours, theirs) and _any_missing(theirs, ours)


def _numbers(text: str, rescaled: bool) -> list[Number]:
    """Each number's readings as a whole (1,500.50 is 1500 and 5), and its pieces as numbers of their own."""
    numbers: list[Number] = []
    has_clock = bool(_CLOCK.search(text))
    for number in _NUMBER.findall(text):
        if number.isascii() and number.isdigit() and number[0] != "0" and not (rescaled or has_clock):
            numbers.append(({(number,)}, set()))
            continue
        if not number.isascii():
            number = "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in number)
        whole, *rest = _DIGITS.findall(_GROUPING.sub("", number))
        whole = whole.lstrip("0") or "0"
        if len(rest) > 1:  # A date, which languages write in different orders.
            readings = [tuple(sorted(part.lstrip("0") for part in (whole, *rest)))]
        else:
            readings = [(whole, *filter(None, (part.rstrip("0") for part in rest)))]
        if rescaled:
            readings.append(("".join([whole, *rest]).strip("0"),))
        if len(whole) <= 2 and has_clock:
            readings.append((str(int(whole) + 12), *readings[0][1:]))
        # 7.5. may be the 7th of May, and 7:30 may be 7 h 30.
        pieces: set[Parts] = {(part.lstrip("0"),) for part in _DIGITS.findall(number)} if whole != "0" else set()
        numbers.append((set(readings), pieces))
    return numbers


def _any_missing(ours: list[Number], theirs: list[Number]) -> bool:
    known = set().union(*(readings | pieces for readings, pieces in theirs))
    return any(known.isdisjoint(readings) for readings, _ in ours)
