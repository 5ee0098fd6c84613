"""Finds each sentence's likeliest translations through an inverted index, at a bounded cost per sentence."""

from typing import NamedTuple

import numpy as np

from bitextlake.methods.lexacc.dictionary import Table
from bitextlake.methods.lexacc.matching import words_of
from bitextlake.methods.lexacc.words import CONTENT, Sentences, word_hashes
from bitextlake.text.buffers import Array, compiled

LEAST_VALUE = 0.25
"""Weaker translations are not searched for."""
SPELT_LETTERS = 5
"""Words that start with so many of the same letters share a term, which finds names and numbers."""
MAX_RATIO = 2.5

_MAX_TERMS = 4096


class Index(NamedTuple):
    """The terms are the dictionary's stems, and after them `spellings`. `postings` has each term's sentences."""

    spellings: Array
    postings: Array
    starts: Array
    lengths: Array
    masses: Array


def index_of(sentences: Sentences, stems: int) -> Index:
    spellings, spelt = np.unique(_spellings(sentences), return_inverse=True)
    return Index(spellings, *_invert(sentences, spelt + stems, stems + len(spellings)))


def search(
    queries: Sentences, rows: Array, spans: Array, table: Table, index: Index, wanted: int, budget: int
) -> tuple[Array, Array]:
    """For each of those queries, up to `wanted` sentences from within its span. Returns the two columns of numbers.

    A query's rarest terms are used first, until `budget` postings have been read.
    """
    spellings = _spellings(queries)
    places = np.searchsorted(index.spellings, spellings)
    is_there = np.isin(spellings, index.spellings)
    spelt = np.where(is_there, places + len(index.starts) - 1 - len(index.spellings), -1)
    hits = _search(queries, rows, spans, spelt, table, index, wanted, budget)
    return np.repeat(rows, (hits >= 0).sum(axis=1)), hits[hits >= 0]


def _spellings(sentences: Sentences) -> Array:
    return word_hashes(sentences.letters, sentences.letter_starts, SPELT_LETTERS)


@compiled
def _rarity(sentences: int, postings: int) -> float:
    return float(np.log(1 + sentences / postings))


@compiled
def _invert(sentences: Sentences, spelt: Array, terms: int) -> tuple[Array, Array, Array, Array]:
    """Counts the postings in one pass, and places them in a second."""
    count = len(sentences.offsets) - 1
    starts, postings = np.zeros(terms + 1, np.int64), np.empty(0, np.int32)
    for is_placing in (False, True):
        latest, sizes = np.full(terms, -1, np.int32), np.zeros(terms, np.int64)
        for number in range(count):
            for word in words_of(sentences, number):
                first, end = sentences.stem_starts[word], sentences.stem_starts[word + 1]
                for at in range(first, end + 1 if sentences.kinds[word] == CONTENT else 0):
                    term = sentences.stems[at] if at < end else spelt[word]
                    if latest[term] != number:
                        if is_placing:
                            postings[starts[term] + sizes[term]] = number
                        latest[term] = number
                        sizes[term] += 1
        if not is_placing:
            starts[1:] = np.cumsum(sizes)
            postings = np.empty(starts[-1], np.int32)
    masses = np.zeros(count, np.float32)
    for number in range(count):
        for word in words_of(sentences, number):
            if sentences.kinds[word] == CONTENT:
                masses[number] += _rarity(count, starts[spelt[word] + 1] - starts[spelt[word]])
    return postings, starts, sentences.lengths, masses


@compiled
def _terms(queries: Sentences, words: Array, span: Array, spelt: Array, table: Table, index: Index, out: Array) -> int:
    """Fills rows of: a word's position, its term, the term's postings within the span, and its value in millionths."""
    count, postings, is_whole = 0, index.postings, span[1] - span[0] == len(index.lengths)
    for position in range(len(words)):
        word, own = words[position], count
        if queries.kinds[word] != CONTENT or count >= len(out):
            continue
        if spelt[word] >= 0:
            out[count, 0], out[count, 1], out[count, 4] = position, spelt[word], 10**6
            count += 1
        for stem in queries.stems[queries.stem_starts[word] : queries.stem_starts[word + 1]]:
            for entry in range(table.starts[stem], table.starts[stem + 1]):
                if table.values[entry] < LEAST_VALUE or count >= len(out):
                    continue
                at = own
                while at < count and out[at, 1] != table.stems[entry]:
                    at += 1
                if at == count:
                    out[at, 0], out[at, 1], out[at, 4] = position, table.stems[entry], 0
                    count += 1
                out[at, 4] = max(out[at, 4], int(table.values[entry] * 10**6))
    for at in range(count):
        start, end = index.starts[out[at, 1]], index.starts[out[at, 1] + 1]
        out[at, 2] = start if is_whole else start + np.searchsorted(postings[start:end], span[0])
        out[at, 3] = end if is_whole else start + np.searchsorted(postings[start:end], span[1])
    return count


@compiled
def _search(
    queries: Sentences, rows: Array, spans: Array, spelt: Array, table: Table, index: Index, wanted: int, budget: int
) -> Array:
    size, postings, lengths, masses = len(index.lengths), index.postings, index.lengths, index.masses
    result, best = np.full((len(rows), wanted), -1, np.int64), np.empty(wanted)
    terms, touched = np.empty((_MAX_TERMS, 5), np.int64), np.empty(size, np.int32)
    tally = np.zeros((size, 3), np.float32)  # The sum so far, the latest word to match, and what that word added.
    for query in range(len(rows)):
        words, length = words_of(queries, rows[query]), queries.lengths[rows[query]]
        count = _terms(queries, words, spans[query], spelt, table, index, terms)
        sizes = np.sort(terms[:count, 3] - terms[:count, 2])
        affordable = sizes[np.cumsum(sizes) <= budget]
        reached = 0
        for at in range(count if len(affordable) else 0):
            position, term, start, end, value = terms[at]
            if not 0 < end - start <= affordable[-1]:
                continue
            gain = np.float32(value / 10**6 * _rarity(size, index.starts[term + 1] - index.starts[term]))
            for number in postings[start:end]:
                if not tally[number, 0]:
                    touched[reached] = number
                    reached += 1
                earlier = tally[number, 2] if tally[number, 1] == position + 1 else np.float32(0)
                if gain > earlier:  # A word counts once, by its best translation.
                    tally[number, 0] += gain - earlier
                    tally[number, 1], tally[number, 2] = position + 1, gain
        best[:] = 0
        for number in touched[:reached]:
            ratio = min(lengths[number], length) / max(lengths[number], length)
            score = tally[number, 0] * ratio / np.sqrt(masses[number] + 10)
            tally[number, 0] = tally[number, 1] = 0
            if score > best[-1] and ratio * MAX_RATIO >= 1:
                place = wanted - 1
                while place and score > best[place - 1]:
                    best[place], result[query, place] = best[place - 1], result[query, place - 1]
                    place -= 1
                best[place], result[query, place] = score, number
    return result
