"""Picks the few pairs whose numbers need reading. Most have none, or the same digits on both sides."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.checks.numbers.comparing import disagree
from bitextlake.checks.numbers.reading import reader
from bitextlake.text.buffers import Array, compiled, mask, next_point, unpack
from bitextlake.text.grams import mix


def numbers_differ(sources: pa.Array, targets: pa.Array, languages: Sequence[str]) -> Array:
    """Whether each side has a number that the other lacks, or one side has too many. Numbers count by value."""
    readers = [reader(code) for code in languages]
    ours, theirs = (_digit_runs(*unpack(side), _digit_values()) for side in (sources, targets))
    on_both = (ours != 0) & (theirs != 0)  # A side with no digits may spell out all its numbers.
    suspect = on_both & (ours != theirs)

    # The same digits differ in value only if both sides have scale words.
    rows = np.flatnonzero(on_both & ~suspect)
    for texts, side in zip((sources, targets), readers, strict=True):
        rows = rows[mask(pc.match_substring_regex(texts.take(rows), side.scale_cue))]
    suspect[rows] = True

    rows = np.flatnonzero(suspect)
    sides = (
        map(side.read, pc.utf8_lower(texts.take(rows)).to_pylist())
        for texts, side in zip((sources, targets), readers, strict=True)
    )
    suspect[rows] = list(map(disagree, *sides))
    return np.asarray(suspect)


@cache
def _digit_values() -> Array:
    """For each code point, its value as a digit plus one, or zero. Digits occur in the first two planes."""
    values = np.zeros(0x110000, np.uint8)
    for digit in re.findall(r"\d", "".join(map(chr, range(0x20000)))):
        values[ord(digit)] = int(digit) + 1
    return values


@compiled
def _digit_runs(data: Array, offsets: Array, values: Array) -> Array:
    """A hash of each text's runs of digits, or 0 if it has none."""
    hashes = np.zeros(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        at, run = offsets[row], np.uint64(0)
        while at < offsets[row + 1]:
            point, at = next_point(data, at)
            if values[point]:
                run = run * np.uint64(31) + np.uint64(values[point])
            elif run:
                hashes[row], run = hashes[row] * np.uint64(31) + mix(run), np.uint64(0)
        if run:
            hashes[row] = hashes[row] * np.uint64(31) + mix(run)
    return hashes
