"""Compares every word of a sentence with every word of another: in the dictionary, and by spelling."""

from typing import NamedTuple

import numpy as np

from bitextlake.methods.lexacc.dictionary import Table
from bitextlake.methods.lexacc.words import CONTENT, Sentences
from bitextlake.text.buffers import Array, compiled

MAX_TOKENS = 512
"""Later tokens of a side are ignored."""
MAX_LETTERS = 100
"""Longer words match only if they are equal."""

_MAX_STEMS = 64


class Room(NamedTuple):
    """Arrays that the kernels reuse from pair to pair."""

    first_use: Array
    uses: Array
    distances: Array


@compiled
def room_for(stems: int) -> Room:
    uses = np.empty((MAX_TOKENS * _MAX_STEMS, 2), np.int32)
    return Room(np.full(stems, -1, np.int32), uses, np.empty(MAX_LETTERS + 1, np.int64))


@compiled
def words_of(sentences: Sentences, number: int) -> Array:
    start = sentences.offsets[number]
    return sentences.ids[start : min(sentences.offsets[number + 1], start + MAX_TOKENS)]


@compiled
def look_up(table: Table, ours: Sentences, s: Array, theirs: Sentences, t: Array, room: Room, out: Array) -> None:
    """`out[i, j]` becomes the table's largest value for a stem of word `s[i]` and a stem of word `t[j]`."""
    first_use, uses, count = room.first_use, room.uses, 0
    starts, stems, values = table
    for j in range(len(t)):
        for at in range(theirs.stem_starts[t[j]], theirs.stem_starts[t[j] + 1]):
            uses[count, 0], uses[count, 1] = j, first_use[theirs.stems[at]]
            first_use[theirs.stems[at]] = count
            count += 1
    for i in range(len(s)):
        for j in range(len(t)):
            out[i, j] = 0
        for at in range(ours.stem_starts[s[i]], ours.stem_starts[s[i] + 1]):
            for entry in range(starts[ours.stems[at]], starts[ours.stems[at] + 1]):
                use = first_use[np.uint32(stems[np.uint64(entry)])]
                while use >= 0:
                    out[i, uses[use, 0]] = max(out[i, uses[use, 0]], values[entry])
                    use = uses[use, 1]
    for j in range(len(t)):
        for at in range(theirs.stem_starts[t[j]], theirs.stem_starts[t[j] + 1]):
            first_use[theirs.stems[at]] = -1


@compiled
def find_cognates(
    ours: Sentences, s: Array, theirs: Sentences, t: Array, shortest: int, tenths: int, room: Room, out: Array
) -> None:
    """`out[i, j]` becomes 1 for equal words, the similarity of content words that reach `tenths`, and otherwise 0."""
    letters, others = ours.letters, theirs.letters
    for i in range(len(s)):
        start, end = ours.letter_starts[s[i]], ours.letter_starts[s[i] + 1]
        own_set, own_hash = ours.letter_sets[s[i]], ours.hashes[s[i]]
        is_asked = ours.kinds[s[i]] == CONTENT and shortest <= end - start <= MAX_LETTERS
        for j in range(len(t)):
            word = np.uint32(t[j])
            out[i, j] = own_hash == theirs.hashes[word]
            if not is_asked or theirs.kinds[word] != CONTENT or out[i, j]:
                continue
            first, last = theirs.letter_starts[word], theirs.letter_starts[word + 1]
            longer, other_set = max(end - start, last - first), theirs.letter_sets[word]
            allowed = longer * (10 - tenths) // 10
            unlike = max(
                bit_count(own_set & ~other_set), bit_count(other_set & ~own_set), abs(end - start - last + first)
            )
            if unlike <= allowed and shortest <= last - first <= MAX_LETTERS:
                edits = edit_distance(letters[start:end], others[first:last], room.distances)
                out[i, j] = (longer - edits) / longer if edits <= allowed else 0


@compiled
def bit_count(value: np.uint64) -> int:
    count = 0
    while value:  # The compiler knows this loop, and uses one instruction.
        value &= value - np.uint64(1)
        count += 1
    return count


@compiled
def edit_distance(one: Array, other: Array, row: Array) -> int:
    """Levenshtein's. `row` is room for one more number than `other` has letters."""
    for j in range(len(other) + 1):
        row[j] = j
    for i in range(len(one)):
        diagonal, row[0] = row[0], i + 1
        for j in range(len(other)):
            diagonal, row[j + 1] = row[j + 1], min(row[j] + 1, row[j + 1] + 1, diagonal + (one[i] != other[j]))
    return int(row[len(other)])


@compiled
def correlation(links: Array) -> float:
    """Pearson's, between the first two columns. 0 if either is constant."""
    x = y = xx = yy = xy = 0.0
    for link in range(len(links)):
        i, j = links[link, 0], links[link, 1]
        x, y, xx, yy, xy = x + i, y + j, xx + i * i, yy + j * j, xy + i * j
    spread = (len(links) * xx - x * x) * (len(links) * yy - y * y)
    return float((len(links) * xy - x * y) / np.sqrt(spread)) if spread > 0 else 0.0
