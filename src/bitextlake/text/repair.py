"""Undoes HTML entities and mojibake with ftfy, and nothing else that ftfy can do."""

import re
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from ftfy import TextFixerConfig, fix_encoding
from ftfy.badness import BADNESS_RE
from ftfy.chardata import CHARMAP_ENCODINGS
from ftfy.fixes import unescape_html

from bitextlake.text.buffers import Array, mask


def _class(encoding: str, low: int, high: int) -> str:
    """A character class of what those bytes look like in a one-byte encoding."""
    return f"[{bytes(range(low, high + 1)).decode(encoding)}]"


def _misread_utf8(encoding: str) -> str:
    """UTF-8 sequences as they look in a one-byte encoding. Later steps often turned byte A0 into a space."""
    tail = _class(encoding, 0x80, 0xBF)
    two, more = _class(encoding, 0xC2, 0xDF), _class(encoding, 0xE0, 0xF4)
    return f"{two}{tail}|{more}{tail}(?:{tail}| )"


ENTITY = "&#?[0-9A-Za-z]{1,24};"
_MOJIBAKE = "|".join([*map(_misread_utf8, CHARMAP_ENCODINGS), "[ÂÃ] ", "[\x80-\x9f]"])

MISREAD_CHARACTERS = "".join(bytes(range(0x80, 0x100)).decode(encoding) for encoding in CHARMAP_ENCODINGS)
"""Those that bytes of UTF-8 may be taken for."""

NEEDS_REPAIR = f"{ENTITY}|{_MOJIBAKE}"
"""It matches every text that `repair` changes, and Python and Arrow read it alike."""

_CONFIG = TextFixerConfig(explain=False, fix_c1_controls=False, replace_lossy_sequences=False)
_looks_misread = re.compile(_MOJIBAKE).search
# Peeling `&amp;amp;amp;` one layer a pass would take quadratic time.
_AMPERSAND_LAYERS = re.compile(r"&(?:amp;|AMP;|#0{0,8}38;|#[xX]0{0,8}26;)+")
# U+0085 is a line break unless it is a byte of misread UTF-8. ftfy would take it for an ellipsis.
_NEXT_LINE = re.compile(r"([\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})|\x85")


def may_be_misread(texts: pa.Array) -> Array:
    """The cheap test for mojibake. Sound Czech or Russian often passes its first half, but seldom ftfy's own."""
    flags = mask(pc.match_substring_regex(texts, _MOJIBAKE))
    flags[flags] = mask(pc.match_substring_regex(texts.filter(flags), _badness_for_arrow()))
    return flags


@cache
def _badness_for_arrow() -> str:
    """Arrow's regular expressions have no verbose mode, and their classes of spaces and letters are ASCII."""
    compact = re.sub(r"(\[.*?\])|#.*|[ \n]", lambda match: match[1] or "", BADNESS_RE.pattern)
    return compact.replace(r"\s", r"[\pZ\pC]").replace(r"\w", r"[\pL\pN_]")


def repair(text: str) -> str:
    """Only entities that end in a semicolon count, so `?a=1&copy=2` stays."""
    if "&" in text:
        text = unescape_html(_AMPERSAND_LAYERS.sub("&", text))
    if not text.isascii() and _looks_misread(text):
        text = fix_encoding(_NEXT_LINE.sub(lambda match: match[1] or " ", text), _CONFIG)
    return text
