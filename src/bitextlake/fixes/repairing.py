"""Normalises one side of a batch and runs its fixes, each on the few texts that may need it."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix, Use, shipped_fixes
from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack
from bitextlake.text.normalise import PROFILES

MAX_ROUNDS = 4
"""One repair can uncover work for an earlier fix, so the texts that changed go round again."""

_MUST_DECODE = 1 << 31


class Repaired(NamedTuple):
    texts: pa.Array
    changed_by: dict[str, Array]
    """For each fix that changed any text, which."""


class Repairer:
    def __init__(self, fixes: Sequence[Fix], profile: str) -> None:
        self._profile, self.fixes = PROFILES[profile], list[Fix]()
        self._signs = np.zeros(0x110000, np.uint32)
        """For each character, a bit for each fix that it is a sign of."""
        for fix in fixes:
            if points := list(map(ord, fix.signs())):
                self._signs[points] |= 1 << len(self.fixes)
                self.fixes.append(fix)
        self._by_byte = self._signs[:256] * (np.arange(256) < 0x80)
        """The same for bytes: the bits of ASCII, and `_MUST_DECODE` for the first byte of any other sign."""
        for point in np.flatnonzero(self._signs[0x80:]) + 0x80:
            self._by_byte[chr(point).encode(errors="surrogatepass")[0]] = _MUST_DECODE

    def apply(self, raw: pa.Array) -> Repaired:
        texts, changed_by, rows = self._round(raw)
        for _ in range(MAX_ROUNDS - 1):
            if not rows.size:
                break
            new, changed_again, unsettled = self._round(texts.take(rows))
            texts = _replaced(texts, rows, new)
            for name, changed in changed_again.items():
                changed_by.setdefault(name, np.zeros(len(texts), np.bool_))[rows[changed]] = True
            rows = rows[unsettled]
        return Repaired(texts, {fix.name: changed_by[fix.name] for fix in self.fixes if fix.name in changed_by})

    def may_change(self, texts: pa.Array) -> Array:
        """Which of the texts, as they stand, any fix suspects."""
        signs, flags = self._signs_in(texts), np.zeros(len(texts), np.bool_)
        for bit, fix in enumerate(self.fixes):
            flags[_suspects(fix, texts, signs & (1 << bit))] = True
        return flags

    def _signs_in(self, texts: pa.Array) -> Array:
        return _find_signs(*unpack(texts), self._signs, self._by_byte)

    def _round(self, texts: pa.Array) -> tuple[pa.Array, dict[str, Array], Array]:
        """Last come the rows that need another round."""
        unsettled = np.zeros(len(texts), np.bool_)
        if not self.fixes:
            return self._profile.apply(texts), {}, np.flatnonzero(unsettled)
        signs, changed_by = self._signs_in(texts), {}
        raw_signs = sum(1 << bit for bit, fix in enumerate(self.fixes) if fix.reads_raw_text)

        def change(rows: Array, new: pa.Array) -> Array:
            """Returns the rows that differ."""
            nonlocal texts
            differs = mask(pc.not_equal(new, texts.take(rows)))
            rows, new = rows[differs], new.filter(differs)
            texts, signs[rows] = _replaced(texts, rows, new), self._signs_in(new)
            return rows

        for is_raw in (True, False):
            if not is_raw and (rows := np.flatnonzero(self._profile.may_change(texts))).size:
                rows = change(rows, pa.array(map(self._profile.normalise, texts.take(rows).to_pylist()), texts.type))
                unsettled[rows] = signs[rows] & raw_signs > 0  # `re&egrave;e` shows its wrong code page only now.
            for bit, fix in enumerate(self.fixes):
                if fix.reads_raw_text == is_raw and (rows := _suspects(fix, texts, signs & (1 << bit))).size:
                    new = pa.array(map(fix.repair, texts.take(rows).to_pylist()), texts.type)
                    if (rows := change(rows, new if is_raw else self._profile.apply(new))).size:
                        changed_by[fix.name] = np.bincount(rows, minlength=len(texts)) > 0
        return texts, changed_by, _changed_rows([unsettled, *changed_by.values()])


def repairer(language: str, names: Collection[str], profile: str = "safe") -> Repairer:
    """With these shipped fixes, as far as they are for that language."""
    return _repairer(language, tuple(name for name in shipped_fixes() if name in names), profile)


def names_of(*uses: Use) -> list[str]:
    return [name for name, fix in shipped_fixes().items() if fix.use in uses]


@cache
def fix_for(name: str, language: str) -> Fix:
    return shipped_fixes()[name](language)


@lru_cache(64)  # Each holds a table of all characters.
def _repairer(language: str, names: tuple[str, ...], profile: str) -> Repairer:
    return Repairer([fix_for(name, language) for name in names], profile)


def _suspects(fix: Fix, texts: pa.Array, has_sign: Array) -> Array:
    rows = np.flatnonzero(has_sign)
    return rows[fix.suspects(texts.take(rows))] if rows.size else rows


def _changed_rows(masks: Iterable[Array]) -> Array:
    return np.flatnonzero(sum(masks))


def _replaced(texts: pa.Array, rows: Array, new: pa.Array) -> pa.Array:
    """`rows` are in ascending order."""
    return pc.replace_with_mask(texts, np.bincount(rows, minlength=len(texts)) > 0, new) if rows.size else texts


@compiled
def _find_signs(data: Array, offsets: Array, signs: Array, by_byte: Array) -> Array:
    """Reading bytes is several times as fast as decoding them."""
    found = np.zeros(len(offsets) - 1, np.uint32)
    for row in range(len(found)):
        at, bits = offsets[row], np.uint32(0)
        for byte in data[at : offsets[row + 1]]:
            bits |= by_byte[byte]
        if bits >= _MUST_DECODE:
            while at < offsets[row + 1]:
                point, at = next_point(data, at)
                bits |= signs[np.uint64(point)]
        found[row] = bits
    return found
