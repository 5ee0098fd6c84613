"""One 64-bit id space for several corpora, so that a single Spark pass can serve them all."""

from collections.abc import Sequence
from itertools import accumulate

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.ids import LINE_BITS, pair_id
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.columns import index_in


class Numbering:
    """Numbers the files of the corpora consecutively. `id` sorts by corpus, then in input order."""

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        self._corpora = corpora
        files = [len(corpus.sources) for corpus in corpora]
        self.bases = [pair_id(first, 0) for first in accumulate([0, *files[:-1]])]
        self._index_by_file = [index for index, count in enumerate(files) for _ in range(count)]

    def number(self, rows: DataFrame) -> DataFrame:
        """Adds `id`, and the position of the row's corpus as `corpus_index`."""
        names = ["/".join(corpus.key) for corpus in self._corpora]
        index = F.lit(0) if len(names) == 1 else index_in(names, F.concat_ws("/", "lang_pair", "corpus"))
        base = F.get(F.lit(self.bases).cast("array<bigint>"), index)
        return rows.withColumns({"corpus_index": index, "id": F.col("pair_id") + base})

    def lang_pair(self, number: str) -> Column:
        return self._lookup([corpus.lang_pair for corpus in self._corpora], number)

    def corpus(self, number: str) -> Column:
        return self._lookup([corpus.name for corpus in self._corpora], number)

    def pair_id(self, number: str) -> Column:
        return F.col(number) - self._lookup(self.bases, number)

    def share_before(self, number: str) -> Column:
        """The share of all the corpora's lines that come before that one."""
        starts = [0, *accumulate(source.lines for corpus in self._corpora for source in corpus.sources)]
        start = F.get(F.lit(starts).cast("array<bigint>"), F.shiftright(number, LINE_BITS).cast("int"))
        return (start + F.col(number).bitwiseAND(2**LINE_BITS - 1) - 1) / starts[-1]

    def _lookup(self, values: Sequence[object], number: str) -> Column:
        by_file = F.lit([values[index] for index in self._index_by_file])
        return F.get(by_file, F.shiftright(number, LINE_BITS).cast("int"))
