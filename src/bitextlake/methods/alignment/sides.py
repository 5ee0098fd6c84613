"""What the judge knows about each token of one side: its kind, its stems, its spelling and its sound."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bitextlake.methods.lexacc.spelling import latin_spelling, mark_hashes, needs_rescaling
from bitextlake.methods.lexacc.words import code_points, word_hashes
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged
from bitextlake.text.tokens import (
    DIGIT,
    HAN,
    MARK,
    NUMBER_MARK,
    SYMBOL,
    UNSPACED,
    character_kinds,
    tokens_and_shapes,
    with_point,
)

WORD, CHARACTER, NUMBER, STOP, COMMA, QUOTE, BRACKET, SEPARATOR, OTHER_MARK = range(9)
"""The kinds of token. A `CHARACTER` is one of a script without spaces."""
STEM_LETTERS = (4, 7)
"""Each word has a short and a long stem. A Chinese character counts as four letters, and a syllable of another script
as two. In a script without spaces, a stem starts at every character."""
STEMS = len(STEM_LETTERS)
SOUND_BITS, MOST_SOUNDS = 3, 8

_MARK_KINDS = {STOP: ".!?…", COMMA: ",;", QUOTE: "\"'", BRACKET: "()[]{}（）【】", SEPARATOR: "-|/:•·>*_"}
_SOUNDS = ("bpfv", "dt", "kgx", "s", "lr", "mn")
_SOUND_OF = np.array([sum((at + 1) * (chr(n) in alike) for at, alike in enumerate(_SOUNDS)) for n in range(128)])
_HANGUL = (0xAC00, 0xD7A3)


class Side(NamedTuple):
    """Text n has the tokens from `offsets[n]` to `offsets[n + 1]`. The other fields have a value for each token."""

    offsets: Array
    kinds: Array
    shapes: Array
    lengths: Array
    """In Latin letters, in which a sentence and its translation are about as long in any two languages."""
    spellings: Array
    """A hash that is the same for equal Latin spellings, numbers and marks."""
    letter_pairs: Array
    """A bit for each two neighbouring letters."""
    sounds: Array
    """Its first consonants, the first in the lowest bits, with those that sound alike taken as one."""
    stems: Array
    """A row of hashes for each length of stem. The lexicon replaces them with its own numbers."""


def sides_of(sources: pa.Array, targets: pa.Array, languages: tuple[str, ...]) -> tuple[Side, Side]:
    rescaled = needs_rescaling(languages)
    return _side(sources, languages[0], rescaled), _side(targets, languages[1], rescaled)


def _side(texts: pa.Array, language: str, rescaled: bool) -> Side:
    (words, ids, offsets), shapes = tokens_and_shapes(texts, language)
    points = code_points(words)
    letters, first_kind = latin_spelling(points, rescaled), character_kinds()[points.values[points.starts[:-1]]]
    is_mark, spellings = np.isin(first_kind, (SYMBOL, NUMBER_MARK)), word_hashes(*letters)
    spellings[is_mark] = mark_hashes(words.filter(is_mark))
    kinds = np.select([is_mark, first_kind == DIGIT, first_kind >= UNSPACED], [OTHER_MARK, NUMBER, CHARACTER], WORD)
    marks = np.flatnonzero(is_mark)
    for kind, characters in _MARK_KINDS.items():
        kinds[marks[np.isin(spellings[marks], word_hashes(*_each_of(characters)))]] = kind
    kinds = kinds.astype(np.uint8)
    letter_pairs, sounds = _signatures(*letters, first_kind == HAN)
    stems, sounds = _stems_and_sounds(ids, offsets, kinds, *points, sounds, character_kinds())
    lengths = np.maximum(np.diff(letters.starts), 1).astype(np.int32)
    return Side(offsets, kinds[ids], shapes, lengths[ids], spellings[ids], letter_pairs[ids], sounds, stems)


def _each_of(characters: str) -> Ragged:
    return Ragged(np.array(list(map(ord, characters)), np.uint32), np.arange(len(characters) + 1))


@compiled
def sound_count(sounds: int) -> int:
    count = 0
    while sounds >> (SOUND_BITS * count):
        count += 1
    return count


@compiled
def _joined(sounds: int, more: int) -> int:
    """A sound that comes twice in a row counts once."""
    count = sound_count(sounds)
    if count and sounds >> (SOUND_BITS * (count - 1)) == more & (2**SOUND_BITS - 1):
        more >>= SOUND_BITS
    return (sounds | more << (SOUND_BITS * count)) & ((1 << SOUND_BITS * MOST_SOUNDS) - 1)


@compiled
def _signatures(letters: Array, starts: Array, is_han: Array) -> tuple[Array, Array]:
    letter_pairs, sounds = np.zeros(len(is_han), np.uint64), np.zeros(len(is_han), np.int64)
    for word in range(len(is_han)):
        before = 0
        for at in range(starts[word], starts[word + 1]):
            letter = int(letters[at])
            letter_pairs[word] |= np.uint64(1) << (with_point(np.uint64(1), before << 8 | letter) & np.uint64(63))
            is_silent = is_han[word] and before == ord("n")  # The g of a Chinese syllable's ng.
            if _SOUND_OF[letter] and not is_silent:
                sounds[word] = _joined(sounds[word], _SOUND_OF[letter])
            before = letter
    return letter_pairs, sounds


@compiled
def _stems_and_sounds(
    ids: Array, offsets: Array, kinds: Array, points: Array, starts: Array, word_sounds: Array, point_kinds: Array
) -> tuple[Array, Array]:
    """A word has the same ones wherever it stands. Those of a character go on into the next characters."""
    of_word, sizes = np.empty((STEMS, len(kinds)), np.uint64), np.empty((STEMS, len(kinds)), np.int64)
    for level in range(STEMS):
        for word in range(len(kinds)):
            value, size = with_point(np.uint64(0), level + 1), 0  # Mixed, or two levels would share hashes.
            for point in points[starts[word] : starts[word + 1]]:
                if size >= STEM_LETTERS[level] and kinds[word] == WORD:
                    break
                kind, value = point_kinds[point], with_point(value, point)
                is_syllable = kind == UNSPACED or _HANGUL[0] <= point <= _HANGUL[1]
                size += 4 if kind == HAN else 2 if is_syllable else kind != MARK or kinds[word] == WORD
            of_word[level, word], sizes[level, word] = value, size
    stems, sounds = np.empty((STEMS, len(ids)), np.uint64), np.empty(len(ids), np.int64)
    for row in range(len(offsets) - 1):
        run_end = offsets[row + 1]
        for token in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            sounds[token] = word_sounds[ids[token]]
            for level in range(STEMS):
                stems[level, token] = of_word[level, ids[token]]
            if kinds[ids[token]] != CHARACTER:
                run_end = token
                continue
            if token + 1 < run_end:
                sounds[token] = _joined(sounds[token], sounds[token + 1])
            for level in range(STEMS):
                size, later = sizes[level, ids[token]], token + 1
                while size < STEM_LETTERS[level] and later < run_end:
                    stems[level, token] = with_point(stems[level, token], of_word[level, ids[later]] >> np.uint64(16))
                    size, later = size + sizes[level, ids[later]], later + 1
    return stems, sounds
