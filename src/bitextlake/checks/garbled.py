"""Finds text that has lost characters to a wrong encoding, which no repair can bring back."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack

# The first bytes of UTF-8's accented letters, and the later ones, as they look in Windows-1252.
_LEAD, _TAIL = "[ÂÃÄÅ]", "[¡-¿€‚ƒ„†‡ˆ‰Š‹ŒŽ•˜™š›œžŸ]"
_LOST = "|".join(
    [
        "\ufffd|ï¿½|锟斤拷",  # The replacement character, and that misread in its turn.
        # A byte that became a space or was cut off. Real capitals neither end a word of small letters nor stand so.
        rf"\p{{Ll}}{_LEAD}(?:$|\PL)",
        r"[ÃÄÅ] [ÃÄÅ] \p{Ll}",
        r"[a-z]â (?:s|t|ll|re|ve)(?: |$)",
        # Misread bytes that were left, because others near them are gone.
        rf"{_LEAD}{_TAIL}\p{{Ll}}|â€|â [€¬]",
        rf"[ÐÑÎÏØÙ]{_TAIL}[ÐÑÎÏØÙ](?:{_TAIL}| [ÐÑÎÏØÙ])",
        r"\p{Ll}\p{Co}+\p{Ll}",  # A font's own code inside a word. Elsewhere it may be a bullet or a logo.
    ]
)
_ASKED = r"\p{Ll}\?+\p{Ll}|(?:^|[ (])\p{Lu}?\?+\p{Ll}|^\?{3}|(?:^| )\?{2,}[,.]? \?{2}"
_ADDRESS = r"[^ ]*[/=][^ ]*|\.[a-z]{2,5}\?[^ ]*"
# In these languages no word ends in such a letter, so the space after it was the second byte of another.
_CUT_OFF = r"â(?: |$)|(?:^|[^0-9] |^\p{Lu}| \p{Lu})[ÃÄÅ] \p{Ll}{2}"
_LACK_THEM = {"cs", "es", "hr", "hu", "it", "lt", "mt", "nl", "pl", "sl"}
_ANYWHERE, _BEFORE_TEXT, _ENDING_A_WORD = 1, 2, 3


def garbled(sources: pa.Array, targets: pa.Array, languages: Sequence[str]) -> Array:
    """For each pair, whether either side is."""
    return _is_garbled(sources, targets, *languages) | _is_garbled(targets, sources, *reversed(languages))


def _is_garbled(texts: pa.Array, others: pa.Array, language: str, other_language: str) -> Array:
    flags = _has_hint(*unpack(texts), _hints())
    if flags.any():
        texts, others = texts.filter(flags), others.filter(flags)
        is_lost = pc.match_substring_regex(texts, f"{_LOST}|{_CUT_OFF}" if language in _LACK_THEM else _LOST)
        prose = pc.replace_substring_regex(texts, _ADDRESS, "_")
        # A question mark that only lacks its space has a fellow in the translation.
        marks = "[?？؟՞;\u037e]" if other_language == "el" else "[?？؟՞]"
        has_more = pc.greater(pc.count_substring(prose, "?"), pc.count_substring_regex(others, marks))
        flags[flags] = mask(pc.or_(is_lost, pc.and_(pc.match_substring_regex(prose, _ASKED), has_more)))
    return flags


@cache
def _hints() -> Array:
    """Everything that the patterns match has one of these characters, in the place that its value names."""
    hints = np.zeros(0x110000, np.uint8)
    hints[list(map(ord, "\ufffd锟½ÂÃÄÅÐÑÎÏØÙ"))] = hints[0xE000:0xF900] = hints[0xF0000:] = _ANYWHERE
    hints[ord("?")], hints[ord("â")] = _BEFORE_TEXT, _ENDING_A_WORD
    return hints


@compiled
def _has_hint(data: Array, offsets: Array, hints: Array) -> Array:
    result = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(result)):
        at, end, found = offsets[row], offsets[row + 1], False
        while at < end and not found:
            point, at = next_point(data, at)
            hint = hints[np.uint64(point)]
            if hint == _BEFORE_TEXT:
                found = at < end and data[at] != 32
            elif hint == _ENDING_A_WORD:
                found = at == end or data[at] < 97 or data[at] > 122
            else:
                found = hint == _ANYWHERE
        result[row] = found
    return result
