"""The one rule for whether a text gives test data away. Exports, training and the checks of test sets all ask here."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from sentencex import segment

from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.session import broadcast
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

_MARKUP = r"(?i)< ?/? ?[a-z][^<>]*>|& ?(quot|apos|amp|lt|gt) ?;|##AT##"
"""Tags, and what tokenisers leave of entities and hyphens. Their letters are not those of the sentence."""
_SENTENCE_END = re.compile(r"(?<=[.!?…।؟۔።։])[\"'“”‘’«»)]*\s|(?<=[。！？])|[:：]\s*(?=[\"“„«「])")


class Side(NamedTuple):
    """Lines that follow each other in one language, such as one side of a test set."""

    language: str
    lines: Sequence[str]


class LeakIndex:
    """Test lines as published, numbered from 0 through all the sides. `profiles` normalised the texts to be matched.

    Of lines that are the same, a match names the first.
    """

    def __init__(self, sides: Sequence[Side], profiles: Iterable[str]) -> None:
        # The profiles can give a text different keys, so the index has it in the form of each.
        self._profiles = sorted({"safe", *profiles})
        published = pa.array([line for side in sides for line in side.lines], pa.large_string())
        self._line_count = len(published)
        self._has_markup = bool(_rows_with_markup(PROFILES["safe"].apply(published)).size)
        self._form_count = len(self._profiles) + self._has_markup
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

    def matches(self, texts: pa.Array) -> Matches:
        """All of them. A text may match several lines, and one line in several ways."""
        parts, repaired = [self._matches(texts)], texts
        if self._profiles != ["safe"]:
            # The other profile repairs nothing, so an entity or a decomposed accent would hide a test sentence.
            repaired = PROFILES["safe"].apply(texts)
            rows = np.flatnonzero(mask(pc.not_equal(repaired, texts)))
            parts.append(self._matches(repaired.take(rows)).placed_at(rows))
        if (rows := _rows_with_markup(repaired)).size:
            parts.append(self._matches(_without_markup(repaired.take(rows))).placed_at(rows))
        return Matches.joined(parts)

    def best_matches(self, *sides: pa.Array) -> Matches:
        """One for each row in which any side has a match, in the order of the rows."""
        return Matches.joined(map(self.matches, sides)).best()

    def _matches(self, texts: pa.Array) -> Matches:
        text_keys = keys(texts)
        similar = self._similar.find(texts, text_keys)
        is_whole_line = similar.line < self._line_count * self._form_count
        similar = similar._replace(line=self._line_of[similar.line], kind=np.where(is_whole_line, similar.kind, PART))
        matches = Matches.joined([similar, self._passages.find(text_keys)])
        return matches._replace(line=matches.line % max(1, self._line_count))

    def _in_every_form(self, texts: pa.Array) -> pa.Array:
        forms = {name: PROFILES[name].apply(texts) for name in self._profiles}
        bare = [_without_markup(forms["safe"])] if self._has_markup else []
        return pa.concat_arrays([*forms.values(), *bare])

    def _inner_sentences(self, sides: Sequence[Side]) -> tuple[pa.Array, Array]:
        """Those of lines that have several, if they are long enough, and the line of each."""
        lines = [(line, side.language) for side in sides for line in side.lines]
        inner = [(sentence, number) for number, line in enumerate(lines) for sentence in _sentences_within(*line)]
        sentences = self._in_every_form(pa.array([sentence for sentence, _ in inner], pa.large_string()))
        numbers = np.tile(np.array([number for _, number in inner], np.int64), self._form_count)
        is_long = (letter_counts(keys(sentences)) >= LEAST_LETTERS) & mask(pc.match_substring_regex(sentences, r"\pL"))
        return sentences.filter(is_long), numbers[is_long]


def _rows_with_markup(texts: pa.Array) -> Array:
    return np.flatnonzero(mask(pc.match_substring_regex(texts, _MARKUP)))


def _without_markup(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _MARKUP, " ")


def _sentences_within(line: str, language: str) -> list[str]:
    """The splitter knows abbreviations, but cuts neither quotations nor text in lower case. The pattern does."""
    pieces = dict.fromkeys(piece.strip() for piece in (*segment(language, line), *_SENTENCE_END.split(line)))
    return [sentence for sentence in pieces if sentence not in ("", line.strip())]


def matched_lines(rows: DataFrame, sides: Sequence[str], index: LeakIndex) -> DataFrame:
    """Rows of `test_line` and `similarity` for the matches of any side, with the other columns of the row."""
    shipped = broadcast(index)
    ddl = ", ".join(filter(None, ["test_line BIGINT, similarity DOUBLE", ddl_of(rows.drop(*sides))]))

    def look_up(batch: pa.RecordBatch) -> Columns:
        matches = Matches.joined(shipped.value.matches(batch[side]) for side in sides)
        columns = {name: batch[name].take(matches.row) for name in batch.column_names if name not in sides}
        return columns | {"test_line": matches.line, "similarity": matches.similarity}

    return map_batches(rows, look_up, ddl)
