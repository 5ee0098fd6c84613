"""Whether the numbers of two sides disagree."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, mask

_NUMBER = re.compile(r"\d+(?:[.,:'’٫٬]\d+| \d{3}(?!\d))*")
_DIGITS = re.compile(r"\d+")
# Languages that count in ten-thousands or lakhs write 3 million as 300 of those.
_OTHER_SCALES = re.compile("[万萬亿億千百만억]|ลาน|ล้าน|หมื่น|แสน|लाख|करोड़|লাখ|কোটি|lakh|crore")
_CLOCK = re.compile(r"(?i)\d ?[ap]\.? ?m\b")


def numbers_differ(sources: pa.Array, targets: pa.Array) -> Array:
    """Whether each side has a number that the other lacks. One alone may have been written out in words."""
    both = mask(pc.match_substring_regex(sources, r"\p{Nd}")) & mask(pc.match_substring_regex(targets, r"\p{Nd}"))
    rows = np.flatnonzero(both)
    both[rows] = list(map(_differ, sources.take(rows).to_pylist(), targets.take(rows).to_pylist()))
    return both


def _differ(src: str, tgt: str) -> bool:
    if _DIGITS.findall(src) == _DIGITS.findall(tgt):
        return False
    rescaled = bool(_OTHER_SCALES.search(src + tgt))
    ours, theirs = _numbers(src, rescaled), _numbers(tgt, rescaled)
    return _any_missing(ours, theirs) and _any_missing(theirs, ours)


def _numbers(text: str, rescaled: bool) -> list[tuple[set[str], set[str]]]:
    """Each number's readings as a whole, whatever its separators, and its groups of digits."""

    def plain(digits: str) -> str:
        digits = digits if digits.isascii() else "".join(str(unicodedata.digit(digit)) for digit in digits)
        digits = digits.lstrip("0")
        return (
            digits.rstrip("0") if rescaled else digits[: len(digits) - (len(digits) - len(digits.rstrip("0"))) // 3 * 3]
        )

    found = []
    has_clock = bool(_CLOCK.search(text))
    for number in _NUMBER.findall(text):
        groups = _DIGITS.findall(number)
        wholes = {plain("".join(groups))}
        if len(groups) > 1:  # 2.5 million is 2,500,000, and 1.50 is 1.5.
            wholes.add(plain("".join(groups)).rstrip("0"))
        if has_clock and len(groups[0]) <= 2:
            wholes |= {plain(f"{int(groups[0]) + 12}{''.join(groups[1:])}"), str(int(groups[0]) + 12)}
        found.append((wholes, {plain(group) for group in groups} - {""}))
    return found


def _any_missing(ours: list[tuple[set[str], set[str]]], theirs: list[tuple[set[str], set[str]]]) -> bool:
    known = set().union(*(wholes | groups for wholes, groups in theirs))
    return any(wholes.isdisjoint(known) and not groups <= known for wholes, groups in ours)
