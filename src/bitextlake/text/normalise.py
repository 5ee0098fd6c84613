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
from bitextlake.text.repair import ENTITY, MISREAD_CHARACTERS, may_be_misread, repair

# Soft hyphen, BOM and word joiner, and the two non-characters that XML cannot hold.
_INVISIBLE = "\u00ad\ufeff\u2060\ufffe\uffff"
_ODD_SPACES = "\x00-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_STRAY_SPACE = "^ | $|  "
_FEW = 32
"""Normalising fewer texts is quicker than compiling the patterns that would rule them out."""
_QUIET, _LOUD, _MAY_BE_MISREAD = 0, 1, 2
"""Kinds of character. A loud one may give `safe` something to do, whatever stands beside it."""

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
    suspect = _is_suspect(*unpack(texts), *_character_tables())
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
def _character_tables() -> tuple[Array, Array]:
    """For each code point, its kind and its combining class. Rare characters are all taken for loud ones."""
    kinds, classes = np.full(0x110000, _LOUD, np.uint8), np.zeros(0x110000, np.uint8)
    points = [*range(0x20, 0x1100), *range(0x1780, 0x1800), *range(0x1E00, 0x2070), ord("€"), *range(0x3001, 0x3100)]
    points += range(0xFF01, 0xFF5F)
    characters = list(map(chr, points))
    kinds[points], classes[points] = _QUIET, list(map(unicodedata.combining, characters))
    kinds[0x4E00:0xA000] = kinds[0xAC00:0xD7A4] = _QUIET
    kinds[list(map(ord, MISREAD_CHARACTERS))] |= _MAY_BE_MISREAD
    # What NFC replaces, and what it may join to the character before.
    loud = [each for each in characters if not unicodedata.is_normalized("NFC", each)]
    loud += [part for each in characters for part in unicodedata.normalize("NFD", each)[1:]]
    loud += re.findall(f"[&ÂÃ\u0300-\u036f{_INVISIBLE}{_ODD_SPACES}]", "".join(characters))
    kinds[list(map(ord, loud))] = _LOUD
    return kinds, classes


@compiled
def _is_suspect(data: Array, offsets: Array, kinds: Array, classes: Array) -> Array:
    """A quick look for a loud character, two in a row that may be misread, marks out of order, or stray spaces."""
    result = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(result)):
        at, before, suspect = offsets[row], 32, False
        while at < offsets[row + 1] and not suspect:
            point, at = next_point(data, at)
            kind = kinds[np.uint64(point)]
            suspect = (kind & _LOUD != 0) | (point == 32) & (before == 32)
            if before >= 0x80:
                suspect |= (kind & kinds[before] != 0) | (0 < classes[point] < classes[before])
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
