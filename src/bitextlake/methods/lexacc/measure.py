"""LEXACC as it is used by default. docs/guides/lexacc.md lists how it differs from the 2012 program."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.methods.lexacc.dictionary import Stemmer, stemmed_table
from bitextlake.methods.lexacc.features import pair_features
from bitextlake.methods.lexacc.lexicon import Lexicon, Side
from bitextlake.methods.lexacc.spelling import latin_spelling, mark_hashes, needs_rescaling
from bitextlake.methods.lexacc.words import CONTENT, FUNCTION, PUNCTUATION, Sentences, code_points, word_hashes
from bitextlake.text.buffers import Array
from bitextlake.text.tokens import DIGIT, HAN, NUMBER_MARK, SYMBOL, character_kinds, lowered, tokenise

DEFAULT_WEIGHTS = [0.7, 0.2, 0.04, 0.02, 0.04]
LEAST_PROBABILITY = 0.02
FULL_PROBABILITY = 0.3
"""A word has several good translations, so one this likely is a full match."""
SHORTEST_STEM, SHORTEST_PART = 3, 4

_LENGTH_PRIOR = 15


class Lexacc:
    def __init__(self, lexicon: Lexicon) -> None:
        self._languages = [side.language for side in lexicon]
        self.weights = np.array([side.weights or DEFAULT_WEIGHTS for side in lexicon], np.float32)
        entries = _both_ways(lexicon)
        words = [lowered(entries[at].combine_chunks(), side.language) for at, side in enumerate(lexicon)]
        values = np.sqrt(np.minimum(entries["probability"].to_numpy() / FULL_PROBABILITY, 1))
        self._stemmers = list(map(_stemmer, words, lexicon))
        self.tables = [stemmed_table(words[::step], values, self._stemmers[::step]) for step in (1, -1)]

    def features(self, sources: pa.Array, targets: pa.Array) -> Array:
        """For each pair, five features for each direction."""
        rows = np.arange(len(sources))
        return self.features_of(self.sentences(sources, 0), rows, self.sentences(targets, 1), rows)

    def features_of(self, sources: Sentences, source_rows: Array, targets: Sentences, target_rows: Array) -> Array:
        return pair_features(sources, source_rows, targets, target_rows, self.tables[0], self.stem_count(1))

    def stem_count(self, side: int) -> int:
        return len(self._stemmers[side].known)

    def sentences(self, texts: pa.Array, side: int) -> Sentences:
        words, ids, offsets = tokens = tokenise(texts, self._languages[side])
        points, stemmer = code_points(words), self._stemmers[side]
        first_kind = character_kinds()[points.values[points.starts[:-1]]]
        is_mark, is_number = np.isin(first_kind, (SYMBOL, NUMBER_MARK)), first_kind == DIGIT
        hashes, letters = word_hashes(*points), latin_spelling(points, needs_rescaling(self._languages))
        kinds = np.select([is_mark, stemmer.is_function_word(hashes) & ~is_number], [PUNCTUATION, FUNCTION], CONTENT)
        hashes[is_mark] = mark_hashes(words.filter(is_mark))
        hashes[is_number] = word_hashes(*letters)[is_number]
        shortest = np.where(first_kind == HAN, 1, np.where(is_number, 2**20, SHORTEST_PART))
        stems = stemmer.stems_or_parts(points, shortest)
        # Counted in Latin letters, a sentence and its translation are about as long in any two languages.
        lengths = np.diff(np.concatenate([[0], np.cumsum(np.diff(letters.starts)[ids])])[offsets]) + _LENGTH_PRIOR
        return Sentences.of(tokens, lengths, kinds, is_number, hashes, letters, stems)


def weighted(features: Array, weights: Array) -> Array:
    """The mean of the two directions' scores."""
    return np.asarray((features * weights).sum(axis=2).mean(axis=1), np.float64)


def _stemmer(words: pa.Array, side: Side) -> Stemmer:
    function_words = tokenise(pa.array(side.function_words, pa.string()), side.language).words
    return Stemmer(words, function_words, lowered(pa.array(side.endings, pa.string()), side.language), SHORTEST_STEM)


def _both_ways(lexicon: Lexicon) -> pa.Table:
    """The entries of both directions, from the first language to the second."""
    forward, backward = (side.translations.filter(pc.field("probability") >= LEAST_PROBABILITY) for side in lexicon)
    turned = backward.select(["translation", "word", "probability"]).rename_columns(forward.column_names)
    return pa.concat_tables([forward, turned])
