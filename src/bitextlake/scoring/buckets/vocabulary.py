"""The words of a test set that a baseline lacks, and how many of them each bucket supplies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from bitextlake.corpus.testsets import Test
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.rows import to_arrow
from bitextlake.engine.shipping import broadcast
from bitextlake.text.buffers import Array, mask
from bitextlake.text.normalise import PROFILES
from bitextlake.text.ragged import row_numbers
from bitextlake.text.tokens import tokenise

BASELINE = -1

_SIDES = ("src", "tgt")


class TestWords:
    """The words of each side of a test set, in the order that the lake stores the languages."""

    def __init__(self, test: Test) -> None:
        self._languages, step = test.key[0].split("-"), -1 if test.direction.flipped else 1
        self._roles = ["source", "reference"][::step]
        texts = [pa.array(test.texts(test.lake)[0], pa.string()), pa.array(test.texts(test.lake)[1]).flatten()][::step]
        self._words, self._counts = [], []
        for side, language in zip(texts, self._languages, strict=True):
            words, ids, _ = tokenise(PROFILES["safe"].apply(side), language)
            is_word = mask(pc.match_substring_regex(words, r"\pL"))
            self._words.append(words.filter(is_word))
            self._counts.append(np.bincount(ids, minlength=len(words))[is_word])

    def sightings(self, pairs: DataFrame) -> pa.Table:
        """From rows of `bucket`, `src` and `tgt`: each `side`, `word` and `bucket` that go together."""
        shipped, languages = broadcast(self._words), self._languages

        def look(batch: pa.RecordBatch) -> Columns:
            found = []
            for side, name in enumerate(_SIDES):
                words, ids, offsets = tokenise(batch[name], languages[side])
                places = pc.index_in(words, value_set=shipped.value[side]).take(ids)
                columns = {
                    "side": np.full(len(ids), side),
                    "word": places,
                    "bucket": batch["bucket"].take(row_numbers(offsets)),
                }
                found.append(pa.table(columns).drop_null())
            once = pa.concat_tables(found).group_by(list(columns), use_threads=False).aggregate([])
            return {name: once[name].combine_chunks() for name in columns}

        return to_arrow(map_batches(pairs.select("bucket", *_SIDES), look, "side INT, word INT, bucket INT").distinct())

    def rates(self, sightings: pa.Table, buckets: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Rows of `oov`, for the baseline alone and with each bucket."""
        sides, words, numbers = (sightings[name].to_numpy() for name in ("side", "word", "bucket"))
        rows = []
        for bucket in [{"kind": "baseline", "low": None, "high": None, "numbers": [0, 0]}, *buckets]:
            is_given = (numbers == BASELINE) | (numbers >= bucket["numbers"][0]) & (numbers < bucket["numbers"][1])
            for side, counts in enumerate(self._counts):
                unknown = np.delete(counts, words[is_given & (sides == side)])
                place = {name: bucket[name] for name in ("kind", "low", "high")} | {"side": self._roles[side]}
                rows.append(place | _rates(counts, unknown))
        return rows


def _rates(counts: Array, unknown: Array) -> dict[str, float]:
    found = {
        "tokens": int(counts.sum()),
        "types": len(counts),
        "unknown_tokens": int(unknown.sum()),
        "unknown_types": len(unknown),
    }
    return found | {
        f"{unit}_percent": 100 * found[f"unknown_{unit}s"] / max(found[f"{unit}s"], 1) for unit in ("token", "type")
    }
