"""Translates on the executors. A task gets some of the sentences, and only the part of the model that they can use."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.engine import records
from bitextlake.engine.batches import Checkpoint, Columns
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import broadcast, core_count
from bitextlake.methods.phrase.bleu import STATISTICS, statistics
from bitextlake.methods.phrase.choices import Choices, phrase_keys
from bitextlake.methods.phrase.ngrams import NGRAM, Ngrams
from bitextlake.methods.phrase.scoring import ENTRY
from bitextlake.methods.phrase.search import Limits
from bitextlake.methods.phrase.sequences import UNKNOWN, keys_of
from bitextlake.methods.phrase.tokens import as_copies, split
from bitextlake.methods.phrase.vocabulary import Vocabulary
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged

MAX_TOKENS = 1000
"""The rest of a longer sentence is cut off."""
MOST_ENTRIES = 100
"""The decoder weighs so many of a phrase's likeliest translations, to choose those that it tries."""

_MOST_BUNDLES = 63
_LEAST_SENTENCES = 16
_TOKENS_PER_BUNDLE = 5_000_000


@dataclass(frozen=True)
class PhraseModel:
    """`entries` and `ngrams` are blocks of records. `tokens` is the size of the language model's text."""

    source: Vocabulary
    target: Vocabulary
    entries: DataFrame
    ngrams: DataFrame
    origins: int
    tokens: int


class Decoded(NamedTuple):
    """The best translation of each line. Candidates have their line, features, and statistics for BLEU."""

    texts: list[str]
    candidates: Array


class Decoder:
    """For those sentences, under any weights. With references, it can also give candidates to tune on."""

    def __init__(
        self, model: PhraseModel, sources: Sequence[str], references: Sequence[Sequence[str]], checkpoint: Checkpoint
    ) -> None:
        numbers = dict(model.target.numbers)

        def encode(sentences: Iterable[Sequence[str]]) -> Ragged:
            """Tokens that the target's vocabulary lacks are numbered after its own."""
            return Ragged.of_lists([[numbers.setdefault(t, len(numbers)) for t in row] for row in sentences], np.int32)

        tokens = [split(text, model.source.language) for text in sources]
        self.is_cut = [len(sentence) > MAX_TOKENS for sentence in tokens]
        tokens = [sentence[:MAX_TOKENS] for sentence in tokens]
        count = max(core_count(), model.tokens // _TOKENS_PER_BUNDLE)
        self._count = count = min(count, _MOST_BUNDLES, len(sources) // _LEAST_SENTENCES + 1)
        number = model.source.numbers.get
        numbered = [[number(token.lower(), UNKNOWN) for token in sentence] for sentence in tokens]
        entries = _entries_for(model.entries, phrase_keys(Ragged.of_lists(numbered, np.int32)))
        bundles = []
        for first in range(count):
            sentences = Ragged.of_lists(numbered[first::count], np.int32)
            copies = encode(map(as_copies, tokens[first::count]))
            wanted = [encode(map(model.target.tokens, texts)) for texts in references[first::count]]
            bundles.append((Choices.of(sentences, copies.values, entries, model.origins), wanted))
        self._words, self._known = list(numbers), len(model.target.words)
        self._sources, self._target = sources, model.target
        self._bundles = list(map(broadcast, bundles))
        self._ngrams, _ = checkpoint(_ngrams_for(model.ngrams, [b.words for b, _ in bundles], len(self._words)))

    def run(self, weights: Array, wanted: int = 1) -> Decoded:
        bundles, count, known = self._bundles, self._count, self._known
        dtype = np.dtype([("line", "<i4"), ("features", "<f4", len(weights)), ("statistics", "<i4", STATISTICS)])

        def translate(bundle: int, ngrams: Array) -> Iterator[Columns]:
            (choices, references), rows = bundles[bundle].value, []
            table = Ngrams.of(ngrams, known)
            for at, (texts, features) in enumerate(choices.translate(table, weights, Limits(), wanted)):
                candidates = np.zeros(len(features) if references else 0, dtype)
                if references:
                    candidates["line"], candidates["features"] = bundle + at * count, features
                    candidates["statistics"] = statistics(texts, references[at])
                rows.append((bundle + at * count, texts.values[: texts.starts[1]], candidates.tobytes()))
            yield dict(zip(("line", "words", "data"), map(pa.array, zip(*rows, strict=True)), strict=True))

        ddl = "line INT, words ARRAY<INT>, data BINARY"
        rows = to_arrow(records.map_parts(self._ngrams, count, NGRAM, translate, ddl)).sort_by("line").to_pydict()
        tokens = ([self._words[number] for number in numbers] for numbers in rows["words"])
        return Decoded(list(map(self._target.text, tokens, self._sources)), records.unpacked(rows["data"], dtype))


def _entries_for(entries: DataFrame, keys: Array) -> Array:
    wanted = broadcast(np.unique(keys))

    def choose(block: Array) -> Iterator[Columns]:
        return records.packed(block[np.isin(keys_of(block["source"]), wanted.value) & (block["rank"] < MOST_ENTRIES)])

    return records.collect_records(records.map_records(entries, ENTRY, choose), ENTRY)


def _ngrams_for(ngrams: DataFrame, bundles: Sequence[Array], words: int) -> DataFrame:
    """Each bundle's part has the n-grams of which it can write every word."""
    users, count = np.zeros(words + 1, np.int64), len(bundles)
    for number, written in enumerate(bundles):
        users[written] |= 1 << number
    users[: UNKNOWN + 1] = users[-1] = -1  # The last is what padding looks up.
    shipped = broadcast(users)

    def choose(block: Array) -> Iterator[Columns]:
        shared = np.bitwise_and.reduce(shipped.value[block["words"]], axis=1)
        for number in range(count):
            yield from records.packed(block[shared >> number & 1 == 1], number)

    return records.map_records(ngrams, NGRAM, choose)
