"""Tells JSON and markup from sentences, so that they are never stored or scored as text."""

import re
from collections.abc import Sequence

from bitextlake.base.errors import UserError

# With either kind of quote, since Python's `print` writes what looks like JSON with single ones.
OBJECT = re.compile(r"""(\[\s*)?\{\s*(["'])[^"']*\2\s*:.*[}\]],?$""", re.DOTALL)
LIST = re.compile(r"""\[\s*(["'{\[].*["'}\]]\s*)?\],?$""", re.DOTALL)
# Subtitles and user interfaces wrap whole sentences in the tags that are excepted here.
_INLINE = r"(?:[abgiqsux]|em|strong|span|font|small|big|sub|sup|code|mrk|ph|bpt|unk|[a-z]+[0-9]{2,})[\s/>]"
ELEMENT = re.compile(rf"(?i)<(?!{_INLINE})(?:[/?!]?[a-z][^<>]*>|[a-z][^<>]*>.*</[a-z][\w:.-]*>)$", re.DOTALL)

_JSON_DOCUMENT = re.compile(r"""(\[\s*)?\{\s*\n\s*"[^"\n]*"\s*:|\[\s*\n\s*(\{\s*"|\[\s*"|"[^\n]*",\s*\n)""")
_MARKUP_DOCUMENT = re.compile(r"(?i)<\?xml\s|<!doctype\s|<(html|tmx|xliff)[\s>]")
_BLANK_OR_FENCE = re.compile(r"\s*+(?:`{3,}\w*\s*)?")
JUDGED_LINES = 200
_LEAST_ELEMENTS = 3


def markup_in(lines: Sequence[str]) -> str | None:
    """What the first lines of a file plainly are, if they are not text."""
    filled = [line.strip() for line in lines[:JUDGED_LINES] if line.strip()]
    start = "\n".join(filled[:5])
    if _JSON_DOCUMENT.match(start) or 2 * sum(bool(OBJECT.match(n) or LIST.match(n)) for n in filled) > len(filled):
        return "JSON"
    elements = sum(bool(ELEMENT.match(line)) for line in filled)
    is_markup = _MARKUP_DOCUMENT.match(start) or (elements >= _LEAST_ELEMENTS and 2 * elements > len(filled))
    return "XML or HTML" if is_markup else None


def refuse_markup(lines: Sequence[str], name: str) -> None:
    if found := markup_in(lines):
        advice = "Give one JSON object on each line" if found == "JSON" else "Take the text out of its tags"
        start = next(line for line in lines if line.strip()).strip()[:40]
        raise UserError(f"{name} holds {found}, not sentences. It starts {start!r}. {advice}, or give plain text.")


def is_blank_or_fence(line: str) -> bool:
    """A table or list that was copied from a chat or a README comes between two lines of backticks."""
    return bool(_BLANK_OR_FENCE.fullmatch(line))
