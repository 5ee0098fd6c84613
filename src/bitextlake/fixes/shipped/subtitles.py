"""What the subtitle formats ASS, SSA and MicroDVD leave in a line.

LaTeX, RTF, Windows paths and format strings look much like it. So a code that could be one of theirs goes only from a
line which also has a code that could not.
"""

import re

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix
from bitextlake.text.buffers import Array, mask

_BLOCK = re.compile(r"\{[ *]?\\([^{}]*)\}")
_TAKES_NUMBER = r"an?|[biusqp]|be|blur|[xy]?(?:bord|shad)|fs(?:c[xy]?|p)?|fr[xyz]?|fa[xy]|fe|[kK][fot]?|pbo"
_TAKES_COLOUR = r"[1-4]?c|[1-4]a|alpha"
_TAG = re.compile(
    rf"(?:(?:{_TAKES_NUMBER})[-+]?[\d.]+|(?:{_TAKES_COLOUR})(?:&H?|H)[\dA-Fa-f]+&?"
    r"|(?:pos|move|org|fade?|i?clip|t)\([-\d.,mnlbspc]*|fn[^a-z)][^)]*)\)*"
)
_DOUBTFUL_TAG = re.compile(rf"{_TAKES_NUMBER}|{_TAKES_COLOUR}|fn.*|r(?:[^a-z].*)?")
"""Without a value, a tag goes back to the style's."""
_DRAWING = re.compile(r"(?<=\})m -?\d[-\d. mnlbspc]*(?=\{|$)")

# Format strings and dictionaries have `{y:b}` and `{y: i}` too.
_STYLE = r"(?:[iu]|[ibus](?:,? ?[ibus]){1,3})"
_MICRODVD = re.compile(
    rf"""(?<!["'(=])\{{(?:[yY]:{_STYLE}|[cC]: ?\$[\dA-Fa-f]{{6}})\}}|^\{{[yY]:(?: {_STYLE}|b)\}}\S"""
)
_ANY_MICRODVD = re.compile(r"\{[yYcCfFsSpPH]:[^{}]{1,40}\}")

_PATH = r"(?<![^\W_])(?<!['’])(?<!\\[Nnh])[A-Za-z]:\\\S*|(?<!\S)\.{1,2}\\\S*|%\w{1,30}%\\\S*"
_BREAKS = re.compile(rf"({_PATH})|(?:\\[Nnh])+")
_NOT_A_SUBTITLE = re.compile(
    r"\\(?![Nh])"  # Any other escape
    r"|\\N(?:(?:u|ew|ames?|etwork|otes?|ull)(?![^\W\d_])|\{|\w{1,40}\.[a-z]{2,4}\b)"
    r"|[a-z]\\N(?:[A-Z]{3}|[a-z]+[A-Z])"  # `Files\NVIDIA`, `lib\NuGet`
    r"|(?<!\S)\\NN+\b|\b[A-Z]\\N\b|\b[Yy]es\\No\b|\bkm\\h\b"  # for a number, or in place of a slash
    r"|\\[Nh]-?[+*,)\]]"  # a regular expression, or null in a table
    r"|\\h(?:line|[vs]pace|fill|box|bar|at|ref|uge|ome|elp|osts?)\b"
    r"|\$[^$\\]{0,40}\\[Nh][^$]{0,40}\$"
    r"""|(?<!\S)["'`“„«‘]\\[Nh]["'`”“»’]|^\\[Nh]$"""
)
# A manual that speaks of `\N` sets it off with spaces, or ends with it.
_SURE_BREAK = re.compile(r"\S\\N.|[,.?!]\\N|\\N[-A-Za-zÀ-ӿ]|\\h[-\\\dA-ZÀ-ӿ?!:;»]|[\d.]\\h.")
_IDEOGRAPHIC = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]{2}")


class SubtitleTags(Fix):
    name, place = "subtitle_tags", 50
    meaning = r"Removes the codes of subtitles, such as `{\an8}`, `{y:i}` and `\N`."

    def signs(self) -> str:
        return "\\{"

    def suspects(self, texts: pa.Array) -> Array:
        return mask(pc.match_substring_regex(texts, r"\{[ *]?\\|\{[yYcC]:|\\[Nh]"))

    def repair(self, text: str) -> str:
        if _MICRODVD.search(text):
            text = _ANY_MICRODVD.sub("", text).replace("|", r"\N")
        elif any(_TAG.fullmatch(tag) for block in _BLOCK.finditer(text) for tag in _tags(block)):
            if re.search(r"\\p[1-9]", text):
                text = _DRAWING.sub("", text)
            text = _BLOCK.sub(lambda block: "" if _tags(block) else block[0], text)
        elif _NOT_A_SUBTITLE.search(text) or not _SURE_BREAK.search(text):
            return text
        return _BREAKS.sub(_space_for, text)


def _tags(block: re.Match[str]) -> list[str]:
    """Empty if the last is no tag: in RTF and LaTeX, text follows it."""
    tags = block[1].replace(" ", "").split("\\")
    return tags if _TAG.fullmatch(tags[-1]) or _DOUBTFUL_TAG.fullmatch(tags[-1]) else []


def _space_for(match: re.Match[str]) -> str:
    """Chinese and Japanese break a line between any two characters."""
    around = match.string[match.start() - 1 : match.start()] + match.string[match.end() : match.end() + 1]
    return match[1] or ("" if "h" not in match[0] and _IDEOGRAPHIC.fullmatch(around) else " ")
