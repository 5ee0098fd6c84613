"""The one rule for whether a text gives test data away. Exports, training and the checks of test sets all ask here."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from sentencex import segment

from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.session import broadcast
from bitextlake.methods.dedup.forms import Texts, editions, has_markup, without_markup
from bitextlake.methods.dedup.letters import letter_counts
from bitextlake.methods.dedup.lookup import SentenceIndex
from bitextlake.methods.dedup.matches import PART, Matches
from bitextlake.methods.dedup.passages import PassageIndex
from bitextlake.text.buffers import Array, mask
from bitextlake.text.keys import keys
from bitextlake.text.normalise import PROFILES

TEST_THRESHOLD = 0.8
"""From this similarity, a training sentence gives a test sentence away."""
LEAST_LETTERS = 25
"""Below this, a text that is only a part of the other may be a stock phrase, and is no match."""
PASSAGE_LETTERS = 80
"""So many letters in a row are a match, wherever in the two texts they start and end."""

_SENTENCE_END = re.compile(r"(?<=[.!?…।؟۔።։])[\"'“”‘’«»)]*\s|(?<=[。！？])|[:：]\s*(?=[\"“„«「])")


class Side(NamedTuple):
    """Lines that follow each other in one language, such as one side of a test set."""

    language: str
    lines: Sequence[str]


class LeakIndex:
    """Test lines as published, numbered from 0 through all the sides. `profiles` normalised the texts to be matched.

    Of lines that are the same in any form, a match may name only one. `twins` gives the others.
    """

    def __init__(self, sides: Sequence[Side], profiles: Iterable[str]) -> None:
        # The profiles can give a text different keys, so the index has it in the form of each.
        self._profiles = sorted({"safe", *profiles})
        sides, numbers = _with_editions(sides)
        published = pa.array([line for side in sides for line in side.lines], pa.large_string())
        self._has_markup = bool(has_markup(PROFILES["safe"].apply(published)).any())
        self._form_count = len(self._profiles) + self._has_markup
        self._numbers = np.tile(numbers, self._form_count)
        """For each line in each form, its number."""
        lines = self._in_every_form(published)
        inner, inner_lines = self._inner_sentences(sides)
        sentences = pa.concat_arrays([lines, inner])
        self._line_of = np.concatenate([np.arange(len(lines)), inner_lines])
        self._similar = SentenceIndex(sentences, TEST_THRESHOLD)
        # A line without letters is its own key, but adds nothing to the key of a text that contains it.
        lettered = keys(pc.if_else(pc.match_substring_regex(sentences, r"\pL"), sentences, ""))
        self._passages = PassageIndex.of(
            lettered[: len(lines)], lettered, self._line_of, LEAST_LETTERS, PASSAGE_LETTERS
        )

    def matches(self, side: Texts) -> Matches:
        """All of them. A text may match several lines, and one line in several ways."""
        text_keys = keys(side.texts)
        parts = [self._matches(side.texts, text_keys)]
        for form in side.other_forms(self._profiles == ["safe"]):
            form_keys = keys(form.texts)
            is_new = mask(pc.not_equal(form_keys, text_keys.take(form.rows)))
            rows, texts = form.where(is_new)
            parts.append(self._matches(texts, form_keys.filter(is_new)).placed_at(rows))
        return Matches.joined(parts)

    def best_matches(self, *sides: Texts) -> Matches:
        """One for each row in which any side has a match, in the order of the rows."""
        return Matches.joined(map(self.matches, sides)).best()

    def twins(self, lines: Collection[int]) -> set[tuple[int, int]]:
        """Each of those lines with itself, and with every other that has its key in some form."""
        numbers, wanted, by_key = self._numbers.tolist(), set(lines), defaultdict(set)
        for number, key in zip(numbers, self._similar.keys[: len(numbers)].to_pylist(), strict=True):
            by_key[key].add(number)
        groups = (group for key, group in by_key.items() if key)
        return {(line, twin) for group in groups for line in group & wanted for twin in group}

    def _matches(self, texts: pa.Array, text_keys: pa.Array) -> Matches:
        similar = self._similar.find(texts, text_keys)
        is_whole_line = similar.line < len(self._numbers)
        similar = similar._replace(line=self._line_of[similar.line], kind=np.where(is_whole_line, similar.kind, PART))
        matches = Matches.joined([similar, self._passages.find(text_keys)])
        return matches._replace(line=self._numbers[matches.line])

    def _in_every_form(self, texts: pa.Array) -> pa.Array:
        forms = {name: PROFILES[name].apply(texts) for name in self._profiles}
        bare = [without_markup(forms["safe"])] if self._has_markup else []
        return pa.concat_arrays([*forms.values(), *bare])

    def _inner_sentences(self, sides: Sequence[Side]) -> tuple[pa.Array, Array]:
        """Those of lines that have several, if they are long enough, and the line of each."""
        lines = [(line, side.language) for side in sides for line in side.lines]
        inner = [(sentence, number) for number, line in enumerate(lines) for sentence in _sentences_within(*line)]
        sentences = self._in_every_form(pa.array([sentence for sentence, _ in inner], pa.large_string()))
        numbers = np.tile(np.array([number for _, number in inner], np.int64), self._form_count)
        is_long = (letter_counts(keys(sentences)) >= LEAST_LETTERS) & mask(pc.match_substring_regex(sentences, r"\pL"))
        return sentences.filter(is_long), numbers[is_long]


def _with_editions(sides: Sequence[Side]) -> tuple[list[Side], Array]:
    """The sides, followed by what the fixes make of them, and the number of the line that each text stands for."""
    starts = np.cumsum([0, *(len(side.lines) for side in sides)])
    extended, numbers = list(sides), [np.arange(starts[-1])]
    for start, (language, lines) in zip(starts[:-1], sides, strict=True):
        for edition in editions(pa.array(lines, pa.large_string()), language, LEAST_LETTERS):
            extended.append(Side(language, edition.texts.to_pylist()))
            numbers.append(start + edition.rows)
    return extended, np.concatenate(numbers)


def _sentences_within(line: str, language: str) -> list[str]:
    """The splitter knows abbreviations, but cuts neither quotations nor text in lower case. The pattern does."""
    pieces = dict.fromkeys(piece.strip() for piece in (*segment(language, line), *_SENTENCE_END.split(line)))
    return [sentence for sentence in pieces if sentence not in ("", line.strip())]


def matched_lines(rows: DataFrame, languages: Mapping[str, str], index: LeakIndex, *kept: str) -> DataFrame:
    """Rows of `test_line`, `similarity` and the `kept` columns, for the matches of each side that `languages` names."""
    shipped = broadcast(index)
    ddl = ", ".join(["test_line BIGINT, similarity DOUBLE", *([ddl_of(rows.select(*kept))] if kept else [])])

    def look_up(batch: pa.RecordBatch) -> Columns:
        matches = Matches.joined(shipped.value.matches(Texts.in_batch(batch, *side)) for side in languages.items())
        columns = {name: batch[name].take(matches.row) for name in kept}
        return columns | {"test_line": matches.line, "similarity": matches.similarity}

    return map_batches(rows.select(*kept, *Texts.columns(list(languages), rows.columns)), look_up, ddl)
