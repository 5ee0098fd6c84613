"""What a section of the report is made of."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey, Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.tables import PAIRS
from bitextlake.curation.summary import steps_not_run
from bitextlake.lake import LakeReader, Slice, Table
from bitextlake.lake.slices import F as Facts
from bitextlake.lake.slices import K

DETAILED_CORPORA = 8
SHOWN_CHARACTERS = 1200
"""A little more than the longest side that passes the checks. A longer one is shown without its middle."""

Examples = dict[Key, list[tuple[Row, Row]]]


@dataclass
class Subject:
    """The corpora that a report is about, and the language pairs whose systems it shows."""

    lake: LakeReader
    corpora: Sequence[Corpus]
    lang_pairs: Collection[str]
    unfinished: Sequence[str] = ()
    """Sentences about the corpora that are left out because a run on them has not finished."""

    def slices(self, table: Table[K, Facts]) -> list[Slice[K, Facts]]:
        """The current ones of those language pairs."""
        return [each for name in sorted(self.lang_pairs) for each in self.lake.all(table, name) if not each.stale]

    @cached_property
    def detailed(self) -> list[Corpus]:
        """The largest ones, which get plots and examples of their own. This keeps the page small."""
        largest = keys_of(sorted(self.corpora, key=lambda corpus: -corpus.lines)[:DETAILED_CORPORA])
        return [corpus for corpus in self.corpora if corpus.key in largest]

    def steps_not_run(self, key: CorpusKey) -> str:
        return steps_not_run(self.lake, [key])

    def having(self, table: Table[CorpusKey, Any]) -> list[Corpus]:
        return [corpus for corpus in self.detailed if self.lake.get(table, corpus.key)]

    def read(self, table: Table[CorpusKey, Any]) -> DataFrame:
        return self.lake.read(table, keys_of(self.detailed))

    def examples(self, rows: DataFrame, group: Sequence[str], order: Sequence[Column], most: int) -> Examples:
        """The first rows of each group within a corpus, each with the pair that its `pair_id` names."""
        group = [*CorpusKey._fields, *group]
        place = F.row_number().over(Window.partitionBy(*group).orderBy(*order))
        chosen = sorted(rows.withColumn("place", place).where(F.col("place") <= most).collect(), key=lambda r: r.place)
        texts = self.read(PAIRS).where(F.col("pair_id").isin(sorted({row.pair_id for row in chosen})))
        texts = texts.select(*PAIR_KEY, "file", "line", *map(_excerpt, ("src", "tgt", "raw_src", "raw_tgt")))
        pairs = {(row.lang_pair, row.corpus, row.pair_id): row for row in (texts.collect() if chosen else [])}
        examples: Examples = defaultdict(list)
        for row in chosen:
            examples[tuple(row[name] for name in group)].append((row, pairs[row.lang_pair, row.corpus, row.pair_id]))
        return examples


def _excerpt(side: str) -> Column:
    half, left_out = SHOWN_CHARACTERS // 2, F.length(side) - SHOWN_CHARACTERS
    gap = F.concat(F.lit(" [… "), left_out.cast("string"), F.lit(" more characters …] "))
    ends = F.concat(F.substring(side, 1, half), gap, F.right(side, F.lit(half)))
    return F.when(left_out > 0, ends).otherwise(F.col(side)).alias(side)


@dataclass(frozen=True)
class Section:
    """`gather` gives the template's values, or None if the section has nothing to say. Lower `order` is earlier."""

    title: str
    order: int
    gather: Callable[[Subject], Mapping[str, Any] | None]
    needs_corpora: bool = True
