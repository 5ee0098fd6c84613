"""The words of a test set that a baseline lacks, and how many of them each bucket supplies."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from bitextlake.corpus.testsets import Test
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.session import broadcast
from bitextlake.lake import LakeReader
from bitextlake.scoring.tables import UnknownWords
from bitextlake.text.buffers import Array, mask
from bitextlake.text.normalise import PROFILES
from bitextlake.text.ragged import row_numbers
from bitextlake.text.tokens import tokenise

BASELINE = -1

_SIDES = ("src", "tgt")


class TestWords:
    """The words of each side of a test set, in the order that the lake stores the languages."""

    def __init__(self, test: Test, lake: LakeReader) -> None:
        self._languages, step = test.key.lang_pair.split("-"), -1 if test.direction.flipped else 1
        self._roles = ["source", "reference"][::step]
        sources, references = test.texts(lake)
        texts = [pa.array(sources, pa.string()), pa.array(references).flatten()][::step]
        self._words, self._counts = [], []
        for side, language in zip(texts, self._languages, strict=True):
            words, ids, _ = tokenise(PROFILES["safe"].apply(side), language)
            is_word = mask(pc.match_substring_regex(words, r"\pL"))
            self._words.append(words.filter(is_word))
            self._counts.append(np.bincount(ids, minlength=len(words))[is_word])

    def unknown(self, pairs: DataFrame, spans: Sequence[tuple[int, int]]) -> list[list[UnknownWords]]:
        """From rows of `bucket`, `src` and `tgt`: for each range of buckets, what it lacks of each side.

        Pairs whose bucket is `BASELINE` belong to every range.
        """
        sightings = self._sightings(pairs).sort_by("bucket")
        sides, words, buckets = (sightings[name].to_numpy() for name in ("side", "word", "bucket"))
        in_baseline, rates = np.flatnonzero(buckets == BASELINE), []
        for start, end in np.searchsorted(buckets, spans):
            given = np.concatenate([in_baseline, np.arange(start, end)])
            rates.append([self._rates(side, words[given][sides[given] == side]) for side in (0, 1)])
        return rates

    def _sightings(self, pairs: DataFrame) -> pa.Table:
        """Each `side`, `word` and `bucket` that go together."""
        shipped, languages = broadcast(self._words), self._languages

        def look(batch: pa.RecordBatch) -> Columns:
            seen = []
            for side, name in enumerate(_SIDES):
                words, ids, offsets = tokenise(batch[name], languages[side])
                places = pc.index_in(words, value_set=shipped.value[side]).take(ids)
                buckets = batch["bucket"].take(row_numbers(offsets))
                seen.append(pa.table({"side": np.full(len(ids), side), "word": places, "bucket": buckets}).drop_null())
            once = pa.concat_tables(seen).group_by(["side", "word", "bucket"], use_threads=False).aggregate([])
            return {name: once[name].combine_chunks() for name in once.column_names}

        return to_arrow(map_batches(pairs.select("bucket", *_SIDES), look, "side INT, word INT, bucket INT").distinct())

    def _rates(self, side: int, known_words: Array) -> UnknownWords:
        counts = self._counts[side]
        unknown = np.delete(counts, known_words)
        tokens, unknown_tokens = int(counts.sum()), int(unknown.sum())
        return UnknownWords(
            side=self._roles[side],
            tokens=tokens,
            types=len(counts),
            unknown_tokens=unknown_tokens,
            unknown_types=len(unknown),
            token_percent=100 * unknown_tokens / max(tokens, 1),
            type_percent=100 * len(unknown) / max(len(counts), 1),
        )
