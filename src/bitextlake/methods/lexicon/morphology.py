"""Function words and endings, from frequencies and translation tables alone."""

from collections import Counter, defaultdict
from itertools import combinations
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.methods.lexacc.measure import SHORTEST_STEM
from bitextlake.text.buffers import Array, mask

MAX_FUNCTION_WORDS = 150
FUNCTION_SHARE = 0.4
"""The commonest words are function words until they make up this share of running text."""
MAX_ENDINGS = 60
LONGEST_ENDING = 5

_LEAST_STEMS = 5
_LEAST_PROBABILITY = 0.1
_MAX_FORMS = 20


def function_words(words: pa.Array, frequencies: Array) -> list[str]:
    is_word = mask(pc.match_substring_regex(words, r"^[\pL\pM]+$"))
    words, frequencies = words.filter(is_word), frequencies[: len(is_word)][is_word]
    order = np.argsort(-frequencies, kind="stable")[:MAX_FUNCTION_WORDS]
    return list(words.take(order[np.cumsum(frequencies[order]) <= FUNCTION_SHARE * frequencies.sum()]).to_pylist())


def likely_function_words(into: pa.Table) -> list[str]:
    """Without a corpus: the words that a table gives as a translation of the most other words."""
    counts = pc.value_counts(pc.utf8_lower(into["translation"]).combine_chunks().sort())
    return function_words(counts.field("values"), counts.field("counts").to_numpy())


def endings(translations: pa.Table) -> list[str]:
    """What differs between words that start alike and share a translation, where many stems show the same."""
    likely = translations.filter(pc.field("probability") >= _LEAST_PROBABILITY)
    forms = defaultdict(set)
    for word, translation in zip(
        *(pc.utf8_lower(likely[name]).to_pylist() for name in likely.column_names[:2]), strict=True
    ):
        if word.isalpha() or not word.isascii():
            forms[translation, word[:SHORTEST_STEM]].add(word)
    splits = set()
    for group in forms.values():
        for words in combinations(sorted(group)[:_MAX_FORMS], 2):
            stem = commonprefix(words)  # noqa: RUF071
            if max(map(len, words)) - len(stem) <= LONGEST_ENDING:
                splits |= {(stem, word[len(stem) :]) for word in words if word != stem}
    counts = Counter(ending for _, ending in sorted(splits))
    least = max(_LEAST_STEMS, counts.total() // 400)
    return [ending for ending, stems in counts.most_common(MAX_ENDINGS) if stems >= least]
