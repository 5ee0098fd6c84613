"""Signs that a side is a piece of a program or of a wiki's source, and not language."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.resources import conf
from bitextlake.checks.searching import either_matches
from bitextlake.text.buffers import mask


def _words(name: str) -> str:
    return f"(?:{'|'.join(conf('boilerplate')[name])})"


_THUMB, _PLACE, _CATEGORY, _FILE = map(_words, ("wiki_thumbs", "wiki_places", "wiki_categories", "wiki_files"))
_PIXELS = r"\d ?px"
_CAPITALS = "A-ZÀ-ÞČŠŽŞȘŢȚА-Я"
"""Unicode's whole class takes longer to compile than a batch takes to search."""

# A space is allowed wherever a tokeniser puts one, or a detokeniser leaves one.
_WIKI = (
    r"\[ ?\[ ?[^-\[\]:<=. ][^\[\]]*(\] ?\]|\[ ?\[|$)|^[^\[]*\] ?\]([^>]|$)",  # Links, whole or cut
    r"\{ ?\{[^{}|]+\|[^{}]*\} ?\}|< ?/ ?ref ?>|< ?[Rr]ef name ?=|\. ?< ?[Rr]ef ?>|'''[^' ][^']*'''|^# ?REDIRECT",
    r"^= ?=[ =]*[^ =>][^=]*= ?=",  # Headings
    r"^\{ ?\||^\| ?[-}]( |$)|^\|.*\| ?\| |^! [^!]+ ! ?! |\| ?\| [^|]+ \| ?\| [^|]+ \| ?\|",  # Tables
    r"\b(align|bgcolor|colspan|rowspan|scope|style) ?= ?(\"[^\"|]*\"|[#\w]+) ?\|",
    # A picture's options, with the bars between them or run together.
    rf"(^|\| ?)({_THUMB}|\d+ ?px) ?\|( ?({_PLACE}|\d+ ?px)|[^ ])|(^|\| ?)thumb ?\||\| ?(thumb|\d+ ?px) ?\|",
    rf"{_THUMB}({_PLACE}|\d+(x\d+)? ?px)|({_PLACE}|{_PIXELS}){_THUMB}|{_PIXELS}{_PLACE}|{_PLACE}\d+ ?px",
    rf"^({_THUMB} ?|\d+(x\d+)?px)[{_CAPITALS}][^A-Z]",
    # With a space, "File: %s", "Image: Reuters" and "Category: Shoes" are labels.
    rf"^:?({_CATEGORY}|{_FILE}):[{_CAPITALS}\d]|^Category : [{_CAPITALS}\d]",
    r"^Category: (\d{4}s? [a-z]|[A-Z][\w -]* ((of|in|from|by) [^:.!?%{]+|people|stubs|templates)$)",
    rf"^{_FILE} ?: ?[^:]*\. ?(?i:jpe?g|png|svg|gif|tiff?|ogg)\b",
)

_KEY = r"(?i:ctrl|control|alt|shift|meta|super|cmd|win)"
_WHOLE_SOFTWARE = (
    # Messages whose translation is a setting, or the translator's name.
    r"translators?[-_]credits|Your (names|emails)|_: \w+ OF TRANSLATORS.*|(default|calendar)(:| : )[\w:]+",
    # One underscore before a small letter may mark a menu's shortcut, as in Pre_ferences.
    r"[A-Za-z0-9]+(_[A-Za-z0-9]+){2,}|[a-z]{3,}_[a-z]{2,}|[A-Z][A-Za-z0-9]+_[A-Z][A-Za-z0-9]+",
    r"[a-z]{2,}([A-Z][a-z]+){2,}|[a-z]{2,}(\.[A-Za-z_][\w-]+){2,}|\w+(::\w+)+|[\w.]+\(\)",
    r"--[a-z][a-z-]+(=[!-~]+)?|~?(/[\w.-]+){2,}/?|\*\.\w+|\^\[[!-~]+",
    rf"({_KEY} ?\+ ?)+[!-~]+|XF86\w+",
    r"([^ ;][^;]*;){3,}",  # The search terms of a desktop file
    r"([Uu]sage: )?[%a-z][\w-]*( [a-z][\w-]*){0,2} \[--?\w[^\[]*\[.*",  # A command's synopsis
)
_FIELD = r"%(\(\w+\)|\d\$)?[-+#_.*\d]*[A-Za-z]{1,3}|%\d|\$?\{[\w:.]*\}"
_NO_LETTERS = r"[ -@\[-`{-~×·\x{2010}-\x{2027}]*"
_ONLY_FIELDS = rf"^{_NO_LETTERS}(({_FIELD}){_NO_LETTERS})+$"

# Each sign holds one of these. Most batches have none, and are spared the long pattern.
_WIKI_HINT = rf"\[ ?\[|\] ?\]|\||[Rr]ef ?(>|name)|'''|px|{_THUMB}|^([=#!:]|({_CATEGORY}|{_FILE}) ?:)"
_ANY_WIKI = "|".join(_WIKI)
_ANY_SOFTWARE = f"^({'|'.join(_WHOLE_SOFTWARE)})$"
_KINDS = (None, "wiki", "software")


def debris(sources: pa.Array, targets: pa.Array) -> pa.Array:
    """For each pair: `wiki`, `software` or null."""
    is_wiki = either_matches(sources, targets, _ANY_WIKI, asked=either_matches(sources, targets, _WIKI_HINT))
    is_software = either_matches(sources, targets, _ANY_SOFTWARE)
    # Only of the source, since "%s of %s" may rightly become "%s/%s".
    is_format = mask(pc.match_substring_regex(sources, _ONLY_FIELDS))
    return pa.array(_KINDS).take(np.select([is_wiki, is_software | is_format], [1, 2]))
