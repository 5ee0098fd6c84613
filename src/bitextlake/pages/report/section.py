"""What a section of the report is made of."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from bitextlake.audit.audits import all_audits
from bitextlake.audit.labels import LabelsTarget, uncollected_answers
from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord

DETAILED_CORPORA = 8
SHOWN_CHARACTERS = 300

_STEPS = {"failures": "checked", "duplicates": "deduplicated"}


@dataclass
class Subject:
    """The corpora that a report is about, and the language pairs whose systems it shows."""

    lake: Lake
    corpora: Sequence[Corpus]
    lang_pairs: Collection[str]
    unfinished: Sequence[str] = ()
    """A sentence for each corpus that is left out because a run on it has not finished."""

    def slices(self, table: str) -> list[SliceRecord]:
        """The current ones of those language pairs."""
        return [made for made in self.lake.state.of_table(table) if made.key[0] in self.lang_pairs and not made.stale]

    @cached_property
    def detailed(self) -> list[Corpus]:
        """The largest ones, which get plots and examples of their own. This keeps the page small."""
        largest = sorted(self.corpora, key=lambda corpus: -corpus.lines)[:DETAILED_CORPORA]
        return [corpus for corpus in self.corpora if corpus in largest]

    @cached_property
    def uncollected_labels(self) -> list[LabelsTarget]:
        """What annotators have done on the labelling page since `audit results`, as the slices that it would make."""
        return uncollected_answers(self.lake, [a for a in all_audits(self.lake) if a.lang_pair in self.lang_pairs])

    def steps_not_run(self, key: Key) -> str:
        """Such as "not checked or deduplicated". Empty if the corpus has been through both."""
        missing = [done for table, done in _STEPS.items() if not self.lake.state.get(table, key)]
        return f"not {' or '.join(missing)}" if missing else ""

    def having(self, table: str) -> list[Corpus]:
        return [corpus for corpus in self.detailed if self.lake.state.get(table, corpus.key)]

    def read(self, table: str) -> DataFrame:
        return self.lake.read(table, keys_of(self.detailed))

    def pairs(self, ids: Sequence[int]) -> dict[tuple[Key, int], Row]:
        """The pairs with those ids, by corpus and id, with long texts cut short."""
        texts = [
            F.when(F.length(side) > SHOWN_CHARACTERS, F.concat(F.substring(side, 1, SHOWN_CHARACTERS), F.lit("…")))
            .otherwise(F.col(side))
            .alias(side)
            for side in ("src", "tgt")
        ]
        rows = self.read("pairs").where(F.col("pair_id").isin(sorted(set(ids))))
        found = rows.select("lang_pair", "corpus", "pair_id", "file", "line", *texts).collect() if ids else []
        return {((row.lang_pair, row.corpus), row.pair_id): row for row in found}


@dataclass(frozen=True)
class Section:
    """`gather` gives the template's values, or None if the section has nothing to say. Lower `order` is earlier."""

    title: str
    order: int
    gather: Callable[[Subject], Mapping[str, Any] | None]
    needs_corpora: bool = True
