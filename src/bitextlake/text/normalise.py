"""The two normalisation profiles, for one text or for an Arrow array."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack
from bitextlake.text.repair import ENTITY, may_be_misread, repair

# Soft hyphen, BOM and word joiner, and the two non-characters that XML cannot hold.
_INVISIBLE = "\u00ad\ufeff\u2060\ufffe\uffff"
_ODD_SPACES = "\x00-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_STRAY_SPACE = "^ | $|  "
_FEW = 32
"""Normalising fewer texts is quicker than compiling the patterns that would rule them out."""

_drop_invisible = re.compile(f"[{_INVISIBLE}]").sub
_squeeze = re.compile(f"[ {_ODD_SPACES}]{{2,}}|[{_ODD_SPACES}]").sub


def safe(text: str) -> str:
    """Repairs and tidies without touching spelling or punctuation. Applying it twice changes nothing."""
    while True:  # Tidying can uncover more to repair, as in `&am<soft hyphen>p;`.
        tidy = unicodedata.normalize("NFC", _squeeze(" ", _drop_invisible("", repair(text))).strip(" "))
        if tidy == text:
            return text
        text = tidy


_TATOEBA = str.maketrans(
    {
        **dict.fromkeys("，、", ","),
        **dict.fromkeys("。．", ". "),
        **dict.fromkeys("“”《》「」", '"'),
        **dict(zip("０１２３４５６７８９", "0123456789", strict=True)),
        **dict(zip("∶：；？！（）～％’━\u3008\u3009【】", "::;?!()~%'-<>[]", strict=True)),
        **dict.fromkeys("\u2028\u2029", " "),
        "…": "...",
    }
)


def tatoeba(text: str) -> str:
    """The corpus-quality paper's: ASCII punctuation, and a space for every character of category C."""
    text = text.translate(_TATOEBA)
    if not text.isprintable():
        text = "".join(" " if unicodedata.category(c)[0] == "C" else c for c in text)
    return " ".join(filter(None, text.split(" ")))


def _safe_may_change(texts: pa.Array) -> Array:
    suspect = _is_suspect(*unpack(texts), _quiet_characters())
    if suspect.sum() < _FEW:
        return suspect
    texts = texts.filter(suspect)
    pattern = f"{ENTITY}|{_STRAY_SPACE}|[{_INVISIBLE}{_ODD_SPACES}]"
    flags = mask(pc.match_substring_regex(texts, pattern)) | may_be_misread(texts)
    # Nothing below U+0300 takes part in composition.
    wide = np.flatnonzero(mask(pc.match_substring_regex(texts, r"[^\x00-\x{2ff}]")) & ~flags)
    flags[wide] = [not unicodedata.is_normalized("NFC", text) for text in texts.take(wide).to_pylist()]
    suspect[suspect] = flags
    return suspect


@cache
def _quiet_characters() -> Array:
    """Latin letters and common punctuation that give `safe` nothing to do, if their neighbours are ASCII."""
    quiet = np.zeros(0x110000, np.bool_)
    quiet[[*range(0x20, 0x7F), *range(0xA1, 0x300), *range(0x2010, 0x2028), ord("€")]] = True
    quiet[list(map(ord, f"&ÂÃ{_INVISIBLE}"))] = False
    return quiet


@compiled
def _is_suspect(data: Array, offsets: Array, quiet: Array) -> Array:
    """A quick first look. Misread UTF-8 shows as two characters in a row that are not ASCII."""
    result = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(result)):
        at, before, suspect = offsets[row], 32, False
        while at < offsets[row + 1] and not suspect:
            point, at = next_point(data, at)
            suspect = (point >= 0x80) & (before >= 0x80)
            suspect |= ~quiet[np.uint64(point)] | (point == 32) & (before == 32)
            before = int(point)
        result[row] = suspect or before == 32
    return result


def _tatoeba_may_change(texts: pa.Array) -> Array:
    return mask(pc.match_substring_regex(texts, f"{_STRAY_SPACE}|[^ -~]"))


@dataclass(frozen=True)
class Profile:
    """`may_change` picks out the texts that are worth the slow path."""

    normalise: Callable[[str], str]
    may_change: Callable[[pa.Array], Array]

    def apply(self, texts: pa.Array) -> pa.Array:
        flags = self.may_change(texts)
        if not flags.any():
            return texts
        changed = pa.array(map(self.normalise, texts.filter(flags).to_pylist()), texts.type)
        return pc.replace_with_mask(texts, flags, changed)


PROFILES = {"safe": Profile(safe, _safe_may_change), "tatoeba": Profile(tatoeba, _tatoeba_may_change)}
