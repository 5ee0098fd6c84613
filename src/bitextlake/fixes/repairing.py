"""Normalises one side of a batch and runs its fixes, each on the few texts that may need it."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix, Use, shipped_fixes
from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack
from bitextlake.text.normalise import PROFILES, Profile

MAX_ROUNDS = 8
"""One repair can uncover work for the same fix or an earlier one, so the texts that changed go round again."""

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
        if not self.fixes:
            return Repaired(self._profile.apply(raw), {})
        batch = _Batch(raw, self._signs_in, self._profile)
        for _ in range(MAX_ROUNDS):
            for bit, fix in enumerate(self.fixes):
                if fix.reads_raw_text:
                    batch.repair(fix, 1 << bit)
            batch.normalise()
            for bit, fix in enumerate(self.fixes):
                if not fix.reads_raw_text:
                    batch.repair(fix, 1 << bit)
                    batch.normalise()
            if not batch.due.any():
                break
        changed_by = batch.changed_by
        return Repaired(batch.texts, {fix.name: changed_by[fix.name] for fix in self.fixes if fix.name in changed_by})

    def may_change(self, texts: pa.Array) -> Array:
        """Which of the texts, as they stand, any fix suspects."""
        signs, flags = self._signs_in(texts), np.zeros(len(texts), np.bool_)
        for bit, fix in enumerate(self.fixes):
            flags[_suspects(fix, texts, signs & (1 << bit))] = True
        return flags

    def _signs_in(self, texts: pa.Array) -> Array:
        return _find_signs(*unpack(texts), self._signs, self._by_byte)


class _Batch:
    """Texts on their way through the fixes."""

    def __init__(self, texts: pa.Array, signs_in: Callable[[pa.Array], Array], profile: Profile) -> None:
        self.texts, self.changed_by = texts, dict[str, Array]()
        self._signs_in, self._profile = signs_in, profile
        self.due = signs_in(texts)
        """For each text, the bits of the fixes whose signs it has, and which have not seen it as it now is."""
        self._is_untidy = np.ones(len(texts), np.bool_)

    def repair(self, fix: Fix, bit: int) -> None:
        rows = _suspects(fix, self.texts, self.due & bit)
        self.due &= ~np.uint32(bit)
        if rows.size and (rows := self._change(rows, fix.repair)).size:
            self.changed_by.setdefault(fix.name, np.zeros(len(self.texts), np.bool_))[rows] = True
            self._is_untidy[rows] = True

    def normalise(self) -> None:
        if (rows := np.flatnonzero(self._is_untidy)).size:
            untidy = self.texts if len(rows) == len(self.texts) else self.texts.take(rows)
            self._change(rows[self._profile.may_change(untidy)], self._profile.normalise)
            self._is_untidy[:] = False

    def _change(self, rows: Array, change: Callable[[str], str]) -> Array:
        """Returns the rows that now differ. They are given in ascending order."""
        old = self.texts.take(rows)
        new = pa.array(map(change, old.to_pylist()), old.type)
        differs = mask(pc.not_equal(new, old))
        if (rows := rows[differs]).size:
            new, is_changed = new.filter(differs), np.bincount(rows, minlength=len(self.texts)) > 0
            self.texts, self.due[rows] = pc.replace_with_mask(self.texts, is_changed, new), self._signs_in(new)
        return rows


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
        found[row] = bits % _MUST_DECODE
    return found
