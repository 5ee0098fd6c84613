"""The numbers that the network sees of each token and of each pair. They mean the same in every language.

Each is scaled and capped to lie near 0 to 1. After any change here, the network must be fitted again.
"""

from typing import NamedTuple

import numpy as np

from bitextlake.methods.alignment.lexicon import StemLexicon
from bitextlake.methods.alignment.partners import (
    FINDINGS,
    LEXICON_SURPRISE,
    LINK,
    Partners,
    find_partners,
    tokens_read,
)
from bitextlake.methods.alignment.sides import CHARACTER, NUMBER, OTHER_MARK, STEMS, Side
from bitextlake.text.buffers import Array, compiled

EXPECTED, FREQUENCY = FINDINGS, FINDINGS + STEMS
"""The rows of a token's features start with what `find_partners` found. These two are for each length of stem."""
(
    FOREIGN,  # How much commoner the word is on the other side, as an untranslated one is.
    RARITY,
    DISTANCE,  # From the place of its partner, as a share of the sentence.
    JUMP,  # From where the last firm link would put its partner.
    MISSED,  # How much has gone unmatched since the last match.
    MATCHED_BEFORE,  # A moving average of the links up to it,
    MATCHED_AFTER,  # and one from the end back to it.
    LENGTH,
    PLACE,
    IS_TARGET,
    FACES_CHARACTERS,  # The share of the other side that is in a script without spaces.
    SHAPE,  # Four rows, one for each bit.
) = range(FREQUENCY + STEMS, FREQUENCY + STEMS + 12)
KIND = SHAPE + 4
"""A row for each kind but `WORD`."""
TOKEN_FEATURES = KIND + OTHER_MARK

MATCHED, LETTERS, TOKENS = 0, 2, 4
"""The columns of `Features.sums`, each for the source and then the target. `MATCHED` is a share of the words."""

_LOGS = np.log1p(np.arange(64)).astype(np.float32)
_FORGETTING = 0.25
_FIRM_LINK = 0.3
_SAME_WORD = 0.7


class Features(NamedTuple):
    """`tokens` has a column for each token, and an empty one around each side.

    Side n, which is the source of pair n / 2 if n is even, has the columns from `starts[n] + 1` to `starts[n + 1]`.
    """

    tokens: Array
    starts: Array
    sums: Array


@compiled
def features_of(
    lexicon: StemLexicon, log_pairs: float, sources: Side, targets: Side, first: int, last: int, room: Partners
) -> Features:
    """`log_pairs` is the logarithm of the number of pairs that the lexicon was learned from."""
    starts = np.zeros(2 * (last - first) + 1, np.int64)
    for row in range(last - first):
        n, m = tokens_read(sources, targets, first + row)
        starts[2 * row + 1], starts[2 * row + 2] = starts[2 * row] + n + 1, starts[2 * row] + n + m + 2
    tokens, sums = np.zeros((TOKEN_FEATURES, starts[-1] + 1), np.float32), np.zeros((last - first, 6), np.float32)
    for row in range(last - first):
        find_partners(lexicon, sources, targets, first + row, room)
        sizes = tokens_read(sources, targets, first + row)
        for at in range(2):
            side, other = (targets, sources) if at else (sources, targets)
            start, end = side.offsets[first + row], side.offsets[first + row + 1]
            column, others = starts[2 * row + at] + 1, other.offsets[first + row]
            _describe_words(lexicon, log_pairs, side, at, start, sizes[at], tokens, column)
            sums[row, MATCHED + at] = _describe_links(
                room, at, sizes[at], sizes[1 - at], side.kinds[start:end], tokens, column
            )
            sums[row, LETTERS + at], sums[row, TOKENS + at] = side.lengths[start:end].sum(), sizes[at]
            characters = 0
            for kind in other.kinds[others : others + sizes[1 - at]]:
                characters += kind == CHARACTER
            tokens[FACES_CHARACTERS, column : column + sizes[at]] = characters / max(sizes[1 - at], 1)
    return Features(tokens, starts, sums)


@compiled
def _describe_words(
    lexicon: StemLexicon, log_pairs: float, side: Side, at: int, start: int, size: int, out: Array, first: int
) -> None:
    frequencies, expected = lexicon.frequencies, lexicon.expected
    stems, kinds, shapes, lengths = side.stems, side.kinds, side.shapes, side.lengths
    for place in range(size):
        token, column = np.uint64(start + place), np.uint64(first + place)
        for level in range(STEMS):
            stem = np.uint32(stems[level, token])
            out[EXPECTED + level, column] = expected[at, stem]
            out[FREQUENCY + level, column] = min(frequencies[at, stem], 5) / 4
        out[FOREIGN, column] = max(frequencies[1 - at, stem] - frequencies[at, stem], 0) / 2
        out[RARITY, column] = min(log_pairs - frequencies[at, stem], 7) / 5 * (kinds[token] <= NUMBER)
        out[LENGTH, column] = _LOGS[min(lengths[token], len(_LOGS) - 1)] / 2
        out[PLACE, column], out[IS_TARGET, column] = (place + 0.5) / size, at
        for bit in range(4):
            out[SHAPE + bit, column] = shapes[token] >> bit & 1
        if kinds[token]:
            out[KIND + kinds[token] - 1, column] = 1


@compiled
def _describe_links(room: Partners, at: int, size: int, other_size: int, kinds: Array, out: Array, first: int) -> float:
    """Returns the share of the words that have a partner."""
    found, linked_to, covered = room.found[at], room.linked_to[at], np.empty(size, np.float32)
    last_place = last_partner = -1
    matched, words, missed, before, after = 0.0, 0.0, 0.0, 0.5, 0.5
    for place in range(size):
        column, partner = np.uint64(first + place), linked_to[place]
        for row in range(FINDINGS):
            out[row, column] = found[place, row]
        out[LEXICON_SURPRISE, column] = min(found[place, LEXICON_SURPRISE], 7) / 5
        link = found[place, LINK]
        if partner >= 0:
            out[DISTANCE, column] = 2 * abs((place + 0.5) / size - (partner + 0.5) / other_size)
            jump = abs(partner - last_partner - (place - last_place) * other_size / size)
            out[JUMP, column] = _LOGS[min(int(jump + 0.5), len(_LOGS) - 1)] / 2
            if link >= _FIRM_LINK:
                last_place, last_partner = place, partner
        if kinds[place] == CHARACTER and place and kinds[place - 1] == CHARACTER:  # They may be of one word.
            link = max(link, _SAME_WORD * covered[place - 1])
        covered[place], weight = link, _word_share(kinds[place], out[LENGTH, column])
        if weight:
            matched, words = matched + weight * link, words + weight
            missed = (missed + weight * (out[EXPECTED, column] + 0.3)) * (1 - link) ** 2
            before += weight * _FORGETTING * (link - before)
        out[MISSED, column], out[MATCHED_BEFORE, column] = np.sqrt(min(missed, 16)) / 2, 2 * before
    for place in range(size - 1, -1, -1):
        after += _word_share(kinds[place], out[LENGTH, first + place]) * _FORGETTING * (covered[place] - after)
        out[MATCHED_AFTER, first + place] = 2 * after
    return matched / (words + 1)


@compiled
def _word_share(kind: int, length: float) -> float:
    """How much of a word a token is. `length` is its feature `LENGTH`."""
    return 0.7 * length if kind == CHARACTER else 1.0 * (kind <= NUMBER)
