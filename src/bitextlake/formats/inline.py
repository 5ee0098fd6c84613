"""The text of a segment of TMX or XLIFF, without its inline codes and its tracked deletions."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

MAX_DEPTH = 32
"""Elements that nest deeper raise RecursionError."""

_PLACEHOLDERS = {"ph", "x"}
"""Each stands for something of its own, such as a line break or a picture."""
_CODES = {*_PLACEHOLDERS, "bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec"}
_BREAK = re.compile(r"</?(?:br|p|div|li|t[dhr]|h[1-6])\b|\\(?:line|par|tab)\b", re.IGNORECASE)
_WITHIN_A_WORD = re.compile(r"</?(?:[biu]|em|strong|span|font|su[bp]|wbr)\b|\\-|\xad|&shy;|soft.{0,6}hyphen", re.I)
# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no space between words.
_CHINESE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # With the kana, and the punctuation of both.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{_CHINESE}"
_GAP = "\0"  # XML cannot hold it.
_GAP_BETWEEN_WORDS = re.compile(rf"(?<=[^\s\0(\[{{'‘’„“«¿¡/\-{_UNSPACED}])\0+(?=[\w(„¿¡])(?![{_UNSPACED}])")
_GAP_BESIDE_CHINESE = re.compile(rf"(?<=[{_CHINESE}])\0|(?<=[{_CHINESE}][”’])\0|\0(?=[{_CHINESE}])")


def local_name(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def segment_text(segment: Element) -> str:
    """A placeholder between two words leaves a space. A code for formatting leaves nothing."""
    if not len(segment):
        return segment.text or ""
    parts: list[str] = []
    _gather(segment, parts, 1)
    return _GAP_BETWEEN_WORDS.sub(" ", "".join(parts)).replace(_GAP, "")


def joined(segments: Sequence[str]) -> str:
    """The text of consecutive segments. Empty if one of them is, since the whole is then not translated."""
    text, *others = [segment.strip() for segment in segments]
    if not (text and all(others)):
        return ""
    return _GAP_BESIDE_CHINESE.sub("", _GAP.join([text, *others])).replace(_GAP, " ")


def _gather(element: Element, parts: list[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    parts.append(element.text or "")
    for child in element:
        name = local_name(child)
        if name in _CODES:
            code = child.text or ""
            if _BREAK.search(code) or (name in _PLACEHOLDERS and not _WITHIN_A_WORD.search(code)):
                parts.append(_GAP)
        elif name == "cp":  # XLIFF 2 writes a control character so.
            parts.append(_GAP)
        elif not _is_deleted(child):
            _gather(child, parts, depth + 1)
        parts.append(child.tail or "")


def _is_deleted(element: Element) -> bool:
    """A tracked deletion, as Trados and memoQ mark one."""
    kind = element.get("mtype", "")
    return kind in ("x-sdl-deleted", "x-sdl-feedback-deleted") or (kind, element.get("mq:tctype")) == ("x-mq-tc", "del")
