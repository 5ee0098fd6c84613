"""What the decoder may choose from: the table's entries for some sentences' phrases, and copies of the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bitextlake.methods.phrase import features
from bitextlake.methods.phrase.extraction import MAX_LENGTH
from bitextlake.methods.phrase.ngrams import Ngrams, scores_alone
from bitextlake.methods.phrase.paths import best_paths
from bitextlake.methods.phrase.scoring import ENTRY
from bitextlake.methods.phrase.search import Limits, Options, search
from bitextlake.methods.phrase.sequences import PAD, groups, keys_of, ranks
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged, row_numbers, starts_of


def phrase_keys(sentences: Ragged) -> Array:
    """For each word, the key of the phrase of each length that starts there. It is 0 past the sentence's end."""
    places = np.arange(len(sentences.values))[:, None] + np.arange(MAX_LENGTH)
    words = sentences.values.take(places, mode="clip")
    keys = np.stack([keys_of(words[:, :length]) for length in range(1, MAX_LENGTH + 1)], axis=1)
    return np.where(places < sentences.starts[1:][row_numbers(sentences.starts), None], keys, 0)


@dataclass(frozen=True)
class Choices:
    """`spans` has a phrase's number, or `PAD`, for each word and length. Option n translates phrase `phrases[n]`."""

    starts: Array
    spans: Array
    phrases: Array
    words: Array
    own: Array
    reordering: Array
    is_copy: Array

    @classmethod
    def of(cls, sentences: Ragged, copies: Array, entries: Array, origins: int) -> "Choices":
        """`copies` has the target word that stands for each source word, should the table have nothing for it alone."""
        keys, entry_keys = phrase_keys(sentences), keys_of(entries["source"])
        is_unknown = ~np.isin(keys[:, 0], entry_keys)
        # No phrase of the table has a key that is so small.
        keys[is_unknown, 0] = copies[is_unknown]
        copied = np.zeros(len(unknown := np.unique(copies[is_unknown])), ENTRY)
        copied["target"], copied["scores"], copied["reordering"] = PAD, 1, 1
        copied["target"][:, 0] = unknown
        is_used = np.isin(entry_keys, keys)
        entries, entry_keys = np.concatenate([entries[is_used], copied]), np.append(entry_keys[is_used], unknown)
        known, phrases = np.unique(entry_keys, return_inverse=True)
        return cls(
            starts=sentences.starts,
            spans=np.where(np.isin(keys, known), np.searchsorted(known, keys), PAD),
            phrases=phrases,
            words=np.array(entries["target"]),
            own=features.own_features(entries, origins),
            reordering=features.logarithms(entries["reordering"]),
            is_copy=np.arange(len(entries)) >= is_used.sum(),
        )

    def translate(self, table: Ngrams, weights: Array, limits: Limits, wanted: int) -> Iterator[tuple[Ragged, Array]]:
        """For each sentence: up to so many translations, best first, and their features."""
        scores = (self.own * weights[features.WORDS :]).sum(axis=1) + features.UNKNOWN_WORD * self.is_copy
        estimates = scores + weights[features.LM] * features.LN_10 * scores_alone(table, self.words)
        places = ranks(self.phrases, estimates, keys_of(self.words))
        rows = np.flatnonzero(places < limits.options)
        rows = rows[np.lexsort([places[rows], self.phrases[rows]])]
        words, reordering = self.words[rows], self.reordering[rows]
        turns = reordering * weights[features.REORDERING : features.WORDS]
        # Far enough apart for the search to add small numbers to them.
        tails = groups(reordering[:, 3:])[0] << 24
        options = Options(words, scores[rows], estimates[rows], turns, tails)
        starts = np.append(starts_of(self.phrases[rows], 0), 0)
        spans = np.stack([starts[self.spans], starts[self.spans + 1]], axis=2)
        own = np.column_stack([self.own[rows], self.is_copy[rows]])
        for sentence in np.split(spans, self.starts[1:-1]):
            if not len(sentence):
                yield Ragged.of_lists([[]], np.int32), np.zeros((1, len(weights)))
                continue
            graph = search(sentence, options, table, weights, limits)
            texts, values = best_paths(graph, words, own, reordering, wanted)
            # The cost of copying is not tuned, so a translation that copies more than the best is no candidate.
            count = int(np.argmin(np.append(values[:, -1] == values[0, -1], False)))
            yield Ragged(texts.values, texts.starts[: count + 1]), values[:count, :-1]
