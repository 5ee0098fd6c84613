"""What the indexes of test data find."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from bitextlake.methods.dedup import options
from bitextlake.text.buffers import Array

KINDS = (*options.KINDS, "contains", "part", "passage")
"""The closest first. The first three are duplicates of a whole line. In the others, the text has a whole test
sentence and more; all of it is in the test text; the two share a long passage."""
EXACT, NEAR, FUZZY, CONTAINS, PART, PASSAGE = range(len(KINDS))


class Matches(NamedTuple):
    """For each match: the text's position, the test line's, an index into KINDS, and how close the two are."""

    row: Array
    line: Array
    kind: Array
    similarity: Array

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def placed_at(self, rows: Array) -> Self:
        """For texts that were taken from those rows of a longer array."""
        return self._replace(row=rows[self.row])

    def best(self) -> Self:
        """One for each row: a match of whole lines before any other, then the most similar, then the first."""
        order = np.lexsort((self.line, self.kind, -self.similarity, self.kind > FUZZY, self.row))
        best = order[np.unique(self.row[order], return_index=True)[1]]
        return type(self)(*(column[best] for column in self))

    def kinds(self) -> pa.Array:
        return pa.array(KINDS).take(self.kind)
