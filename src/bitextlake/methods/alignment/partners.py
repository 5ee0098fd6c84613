"""Finds each token's partners on the other side of a pair: in the lexicon, by spelling and by sound."""

from typing import NamedTuple

import numpy as np

from bitextlake.methods.alignment.lexicon import BACKWARD, FORWARD, SURPRISE, StemLexicon
from bitextlake.methods.alignment.sides import (
    CHARACTER,
    NUMBER,
    SOUND_BITS,
    STEMS,
    WORD,
    Side,
    sound_count,
)
from bitextlake.methods.lexacc.matching import bit_count
from bitextlake.text.buffers import Array, compiled

MAX_TOKENS = 512
"""Of a longer pair, the same share of each side is read."""

OWN_SHARE = 0
"""From here, one for each length of stem: how often the token has its best partner in the lexicon."""
PARTNERS_SHARE, LEXICON_SURPRISE, SAME_SPELLING, LIKE_SPELLING, LIKE_SOUND, BEST, LINK = range(STEMS, STEMS + 7)
"""The rows of `Partners.found`. `BEST` is the strongest of any kind, and `LINK` that of the token's one link."""
FINDINGS = LINK + 1

_LEAST_LINK = 0.1
_MOST_CANDIDATES = 8192
_NO_CANDIDATE = 2**62
_LEAST_LIKENESS = 0.5
_LEAST_SOUNDS = 3
_DISTANCE_COST = 0.5


class Partners(NamedTuple):
    """The findings about one pair, in arrays that are used again for the next. The first index is the side."""

    found: Array
    linked_to: Array
    """The place of the token that each one is linked to, or -1."""
    candidates: Array
    best: Array
    first_use: Array
    next_use: Array


@compiled
def room_for(lexicon: StemLexicon) -> Partners:
    return Partners(
        np.empty((2, MAX_TOKENS, FINDINGS), np.float32),
        np.empty((2, MAX_TOKENS), np.int64),
        np.empty(_MOST_CANDIDATES + 1, np.int64),
        np.empty((2, MAX_TOKENS), np.int64),
        np.full(len(lexicon.starts), -1, np.int16),
        np.empty(MAX_TOKENS, np.int16),
    )


@compiled
def tokens_read(sources: Side, targets: Side, pair: int) -> tuple[int, int]:
    n, m = sources.offsets[pair + 1] - sources.offsets[pair], targets.offsets[pair + 1] - targets.offsets[pair]
    longer = max(n, m, MAX_TOKENS)
    return -(-n * MAX_TOKENS // longer), -(-m * MAX_TOKENS // longer)


@compiled
def find_partners(lexicon: StemLexicon, sources: Side, targets: Side, pair: int, room: Partners) -> None:
    n, m = tokens_read(sources, targets, pair)
    s, t = sources.offsets[pair], targets.offsets[pair]
    found, linked_to, candidates, _, first_use, next_use = room
    starts, partners, values = lexicon.starts, lexicon.partners, lexicon.values
    found[0, :n], found[1, :m], linked_to[0, :n], linked_to[1, :m] = 0, 0, -1, -1
    count = 0

    def note(row: int, i: int, j: int, own: float, other: float) -> None:
        found[0, i, row], found[1, j, row] = max(found[0, i, row], own), max(found[1, j, row], other)

    def offer(i: int, j: int, strength: float, count: int) -> int:
        """One number holds all of a candidate, and sorts the strongest and closest first."""
        note(BEST, i, j, strength, strength)
        nearness = 1 - _DISTANCE_COST * abs((i + 0.5) / n - (j + 0.5) / m)
        candidates[count] = int(4096 * (1 - strength * nearness)) << 32 | int(255 * strength) << 24 | i << 12 | j
        return count + (strength >= _LEAST_LINK and count < _MOST_CANDIDATES)

    for level in range(STEMS):
        ours, theirs = sources.stems[level, s : s + n], targets.stems[level, t : t + m]
        for j in range(m):
            next_use[j], first_use[np.uint32(theirs[j])] = first_use[np.uint32(theirs[j])], j
        for i in range(n):
            for entry in range(np.uint64(starts[ours[i]]), np.uint64(starts[ours[i] + 1])):
                j = first_use[np.uint32(partners[entry])]
                while j >= 0:
                    forward, backward = values[entry, FORWARD], values[entry, BACKWARD]
                    note(OWN_SHARE + level, i, j, forward, backward)
                    note(PARTNERS_SHARE, i, j, backward, forward)
                    note(LEXICON_SURPRISE, i, j, values[entry, SURPRISE], values[entry, SURPRISE])
                    count = offer(i, j, np.sqrt(forward * backward), count)
                    j = next_use[j]
        for j in range(m):
            first_use[np.uint32(theirs[j])] = -1

    kinds, spellings = targets.kinds[t : t + m], targets.spellings[t : t + m]
    letter_pairs, sounds = targets.letter_pairs[t : t + m], targets.sounds[t : t + m]
    for i in range(n):
        kind, spelling = sources.kinds[s + i], sources.spellings[s + i]
        own_pairs, own_sounds = sources.letter_pairs[s + i], sources.sounds[s + i]
        own_bits, is_long = bit_count(own_pairs), sources.lengths[s + i] > 3
        has_sounds = kind < NUMBER and own_sounds >> (SOUND_BITS * (_LEAST_SOUNDS - 1)) > 0
        for j in range(m):
            if spelling == spellings[j] and (kind == kinds[j] or is_long):
                note(SAME_SPELLING, i, j, 1.0, 1.0)
                count = offer(i, j, 1.0 if is_long or kind >= NUMBER else 0.5, count)
                continue
            shared = bit_count(own_pairs & letter_pairs[j])
            if shared > 2 and kind == WORD and kinds[j] == WORD:
                likeness = 2 * shared / (own_bits + bit_count(letter_pairs[j]) + 1)
                if likeness >= _LEAST_LIKENESS:
                    note(LIKE_SPELLING, i, j, likeness, likeness)
                    count = offer(i, j, 1.6 * likeness - 0.6, count)
            if (own_sounds ^ sounds[j]) & (2 ** (SOUND_BITS * _LEAST_SOUNDS) - 1) == 0 and has_sounds:
                likeness = _sound_likeness(own_sounds, kind, sounds[j], kinds[j])
                note(LIKE_SOUND, i, j, likeness, likeness)
                count = offer(i, j, 0.7 * likeness, count)

    _link(room, count, n, m)


@compiled
def _link(room: Partners, count: int, n: int, m: int) -> None:
    """The best candidate first, and so on. It needs no sort: one that is the best of both its tokens is linked."""
    found, linked_to, candidates, best = room.found, room.linked_to, room.candidates, room.best
    while count:
        best[0, :n], best[1, :m], left = _NO_CANDIDATE, _NO_CANDIDATE, 0
        for at in range(count):
            i, j = _places(candidates[at])
            best[0, i], best[1, j] = min(best[0, i], candidates[at]), min(best[1, j], candidates[at])
        for candidate in best[0, :n]:
            i, j = _places(candidate)
            if candidate != _NO_CANDIDATE and best[1, j] == candidate:
                linked_to[0, i], linked_to[1, j] = j, i
                found[0, i, LINK] = found[1, j, LINK] = (candidate >> 24 & 0xFF) / 255
        for at in range(count):
            i, j = _places(candidates[at])
            candidates[left] = candidates[at]
            left += max(linked_to[0, i], linked_to[1, j]) < 0
        count = left


@compiled
def _places(candidate: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(candidate >> 12 & 0xFFF), np.uint64(candidate & 0xFFF)


@compiled
def _sound_likeness(one: int, one_kind: int, other: int, other_kind: int) -> float:
    """From 0 to 1, by how many first sounds are the same. Nothing tells where the word of a character ends."""
    shared, counts = _LEAST_SOUNDS, (sound_count(one), sound_count(other))
    while shared < min(counts) and (one ^ other) >> (SOUND_BITS * shared) & (2**SOUND_BITS - 1) == 0:
        shared += 1
    longer = max(shared, counts[0] * (one_kind != CHARACTER), counts[1] * (other_kind != CHARACTER))
    return (shared / longer) ** 2 * min(shared - 1, 5) / 5
