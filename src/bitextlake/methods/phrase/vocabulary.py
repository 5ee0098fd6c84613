"""A side's words and their numbers. A source is read in lower case, and a target in its words' usual case."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from pydantic import BaseModel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.rows import to_arrow
from bitextlake.methods.phrase.sequences import UNKNOWN
from bitextlake.methods.phrase.tokens import capitalised, first_word, join, split, starts_in_lower_case
from bitextlake.text.ragged import Ragged

MAX_WORDS = 1_000_000
"""Rarer words are unknown."""
MARKERS = ["<s>", "</s>", "<unk>"]


class Vocabulary(BaseModel):
    """`usual` has the form that a sentence's first word mostly has elsewhere, where that is another."""

    language: str
    is_cased: bool
    words: list[str] = MARKERS
    usual: dict[str, str] = {}
    has_capitals: bool = False

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def tokens(self, text: str) -> list[str]:
        tokens = split(text, self.language)
        if not self.is_cased:
            return [token.lower() for token in tokens]
        if (at := first_word(tokens)) is not None:
            tokens[at] = self.usual.get(tokens[at], tokens[at])
        return tokens

    def encode(self, texts: Iterable[str]) -> Ragged:
        number = self.numbers.get
        return Ragged.of_lists([[number(token, UNKNOWN) for token in self.tokens(text)] for text in texts], np.int32)

    def text(self, tokens: Sequence[str], source: str) -> str:
        """It starts with a capital if this side's sentences do, unless its source starts in lower case."""
        is_lower = not self.has_capitals or starts_in_lower_case(source)
        return join(tokens) if is_lower else capitalised(join(tokens), self.language)


def learn_vocabulary(texts: DataFrame, language: str, is_cased: bool) -> tuple[Vocabulary, int]:
    """From one column of text. Also returns about how many tokens that has."""
    empty = Vocabulary(language=language, is_cased=is_cased)

    def count(batch: pa.RecordBatch) -> Columns:
        seen, leading = Counter[str](), Counter[str]()
        for tokens in map(empty.tokens, batch[0].to_pylist()):
            seen.update(tokens)
            if (at := first_word(tokens)) is not None:
                leading[tokens[at]] += 1
        return {"word": list(seen), "seen": list(seen.values()), "leading": [leading[word] for word in seen]}

    counted = map_batches(texts, count, "word STRING, seen BIGINT, leading BIGINT")
    summed = counted.groupBy("word").agg(F.sum("seen").alias("seen"), F.sum("leading").alias("leading"))
    totals = to_arrow(summed.orderBy(F.desc("seen"), "word").limit(MAX_WORDS)).to_pydict()
    rows = list(zip(*totals.values(), strict=True))
    vocabulary = _truecased(empty, rows) if is_cased else empty.model_copy(update={"words": MARKERS + totals["word"]})
    return vocabulary, sum(totals["seen"])


def _truecased(empty: Vocabulary, rows: Sequence[tuple[str, int, int]]) -> Vocabulary:
    """Each row has a word, how often it occurs, and how often as the first of its sentence."""
    elsewhere = sorted((seen - leading, word) for word, seen, leading in rows if seen > leading)
    commonest = {word.lower(): word for _, word in elsewhere}
    # Only a capital at the start can be the sentence's doing: US is not us.
    usual = {word.capitalize(): word for word in commonest.values() if word.capitalize() != word}
    words = [word for word, seen, leading in rows if seen > leading or word not in usual]
    capitals = sum(leading * (word[0].isupper() - word[0].islower()) for word, _, leading in rows)
    return empty.model_copy(update={"words": MARKERS + words, "usual": usual, "has_capitals": capitals > 0})
