"""Finds text that has lost characters to a wrong encoding, which no repair can bring back."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.checks.searching import matching
from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack
from bitextlake.text.categories import by_category

# The first bytes of UTF-8's accented letters, and the later ones, as they look in Windows-1252.
_LEAD, _TAIL = "[ÂÃÄÅ]", "[¡-¿€‚ƒ„†‡ˆ‰Š‹ŒŽ•˜™š›œžŸ]"
# Unicode's whole classes of small and capital letters take longer to compile than a batch takes to search.
_LETTERS = [*map(chr, [*range(0x180), *range(0x218, 0x21C), *range(0x386, 0x3CF), *range(0x400, 0x460)])]
_LOWER, _UPPER = (f"[{''.join(c for c in _LETTERS if unicodedata.category(c) == case)}]" for case in ("Ll", "Lu"))
_LOST = "|".join(
    [
        "\ufffd|ï¿½|锟斤拷",  # The replacement character, and that misread in its turn.
        # A byte that became a space or was cut off. Real capitals neither end a word of small letters nor stand so.
        rf"{_LOWER}{_LEAD}(?:$|[^A-Za-zªµºÀ-ÖØ-öø-ԯḀ-ỿ])",
        rf"[ÃÄÅ] [ÃÄÅ] {_LOWER}",
        r"[a-z]â (?:s|t|ll|re|ve)(?: |$)",
        # Misread bytes that were left, because others near them are gone.
        rf"{_LEAD}{_TAIL}{_LOWER}|â€|â ¬|â €(?:$|\D)",
        rf"[ÐÑÎÏØÙ]{_TAIL}[ÐÑÎÏØÙ](?:{_TAIL}| [ÐÑÎÏØÙ])",
        rf"{_LOWER}\p{{Co}}+{_LOWER}",  # A font's own code inside a word. Elsewhere it may be a bullet or a logo.
    ]
)
_MARKS_FOR_LETTERS = rf"{_LOWER}\?+{_LOWER}|(?:^|[ (]){_UPPER}?\?+{_LOWER}|^\?{{3}}|(?:^| )\?{{2,}}[,.]? \?{{2}}"
_ADDRESS = r"[^ ]*[/=][^ ]*|\.[a-z]{2,5}\?[^ ]*"
# In these languages no word ends in such a letter, so the space after it was the second byte of another.
_CUT_OFF = rf"â(?: |$)|(?:^|[^0-9] |^{_UPPER}| {_UPPER})[ÃÄÅ] {_LOWER}{{2}}"
_LOST_BY_LANGUAGE = dict.fromkeys(["cs", "es", "hr", "hu", "it", "lt", "mt", "nl", "pl", "sl"], _CUT_OFF)
_LOST_BY_LANGUAGE["ro"] = rf"{_LOWER}È|È {_LOWER}"  # The first byte of ș and ț
_SMALL, _MISREAD = 1, 2
_QUESTION_MARK, _A_CIRCUMFLEX, _A, _Z = map(ord, "?âaz")


def garbled(sources: pa.Array, targets: pa.Array, languages: Sequence[str]) -> Array:
    """For each pair, whether either side is."""
    return _is_garbled(sources, targets, *languages) | _is_garbled(targets, sources, *reversed(languages))


def _is_garbled(texts: pa.Array, others: pa.Array, language: str, other_language: str) -> Array:
    may_be_misread, has_marks = _suspects(*unpack(texts), _hints())
    if has_marks.any():
        has_marks[has_marks] = _has_marks_for_letters(texts.filter(has_marks), others.filter(has_marks), other_language)
    lost = f"{_LOST}|{_LOST_BY_LANGUAGE[language]}" if language in _LOST_BY_LANGUAGE else _LOST
    return np.asarray(has_marks | matching(texts, lost, may_be_misread))


def _has_marks_for_letters(texts: pa.Array, others: pa.Array, other_language: str) -> Array:
    """A question mark that only lacks its space has a fellow in the translation."""
    prose = pc.replace_substring_regex(texts, _ADDRESS, "_")
    marks = "[?？؟՞;\u037e]" if other_language == "el" else "[?？؟՞]"
    has_more = pc.greater(pc.count_substring(prose, "?"), pc.count_substring_regex(others, marks))
    return matching(prose, _MARKS_FOR_LETTERS, mask(has_more))


@cache
def _hints() -> Array:
    """Whatever `_LOST` or `_LOST_BY_LANGUAGE` matches has a character that is marked here."""
    hints = by_category({"Ll": _SMALL})
    hints[list(map(ord, "\ufffd锟½ÂÃÄÅÈÐÑÎÏØÙ"))] = hints[0xE000:0xF900] = hints[0xF0000:] = _MISREAD
    return hints


@compiled
def _suspects(data: Array, offsets: Array, hints: Array) -> Array:
    """Two flags for each text: it has a sign of misreading, and it has `?` before a small letter or another `?`."""
    result = np.zeros((2, len(offsets) - 1), np.bool_)
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        while at < end:
            point, at = next_point(data, at)
            if point == _QUESTION_MARK:
                after = next_point(data, at)[0] if at < end else 0
                result[1, row] |= after == _QUESTION_MARK or hints[after] == _SMALL
            elif point == _A_CIRCUMFLEX:  # Only where it ends a word.
                result[0, row] |= at == end or not _A <= data[at] <= _Z
            elif point > 0x7F and hints[np.uint64(point)] == _MISREAD:
                result[0, row] = True
    return result
