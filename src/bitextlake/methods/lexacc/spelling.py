"""A rough Latin spelling, in which the names and loanwords of any two languages look alike."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
from anyascii import anyascii

from bitextlake.methods.lexacc.words import code_points, word_hashes
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged
from bitextlake.text.tokens import DIGIT, character_kinds

_ALIKE = str.maketrans("cqzyjw", "kksiiv")
_LONGEST = 8
_MYRIADS = {"zh", "yue", "ja", "ko"}  # They write 3 million as 300 ten-thousands.
_SAME_MARKS = str.maketrans("。．।۔！？؟：；،，、»«“”„」「』『’‘‚–—", '....!??:;,,,"""""""""\'\'\'--')


def needs_rescaling(languages: Iterable[str]) -> bool:
    return not _MYRIADS.isdisjoint(languages)


def mark_hashes(marks: pa.Array) -> Array:
    """Marks that serve the same end in different languages get the same one."""
    return word_hashes(*code_points(pa.array([mark.translate(_SAME_MARKS) for mark in marks.to_pylist()], pa.string())))


def latin_spelling(words: Ragged, rescaled: bool) -> Ragged:
    """Also, ph is f, and a doubled letter is single. A number is its digits, without final zeros if `rescaled`."""
    table = _table()
    for point in np.unique(words.values[table[words.values, 0] < 0]).tolist():
        character = chr(point)
        latin = str(unicodedata.decimal(character)) if character_kinds()[point] == DIGIT else anyascii(character)
        letters = "".join(filter(str.isalnum, latin.lower())).translate(_ALIKE).encode()[:_LONGEST]
        table[point, : len(letters) + 1] = [len(letters), *letters]
    return Ragged(*_spell(*words, table, rescaled))


@cache
def _table() -> Array:
    """For each character that has been met, the length of its spelling and then the letters."""
    return np.full((0x110000, _LONGEST + 1), -1, np.int8)


@compiled
def _spell(points: Array, starts: Array, table: Array, rescaled: bool) -> tuple[Array, Array]:
    out, ends = np.empty(_LONGEST * len(points), np.uint32), np.zeros(len(starts), np.int64)
    size = 0
    for word in range(len(starts) - 1):
        before = 0
        for point in points[starts[word] : starts[word + 1]]:
            for at in range(1, table[point, 0] + 1):
                letter = table[point, at]
                if before == ord("p") and letter == ord("h"):
                    out[size - 1] = ord("f")
                elif (letter != before or letter <= ord("9")) and (letter != ord("0") or size > ends[word]):
                    out[size] = letter
                    size += 1
                before = letter
        while rescaled and size > ends[word] and out[size - 1] == ord("0"):
            size -= 1
        ends[word + 1] = size
    return out[:size].copy(), ends
