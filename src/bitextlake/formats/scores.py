"""Publishers' scores, from text."""

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.formats.reader import Faults, Reason
from bitextlake.text.buffers import mask

NUMBER = r"^[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
MISSING = r"(?i)^(|-|na|#?n/a|nan|none|null)$"


def parse_scores(cells: pa.Array, faults: Faults, file: int = 0) -> pa.Array:
    """A comma is a decimal mark. A missing score is null, and anything else is a fault."""
    cells = pc.utf8_trim_whitespace(cells)
    numbers = pc.match_substring_regex(cells, NUMBER)
    faults.mark(~mask(numbers) & ~mask(pc.match_substring_regex(cells, MISSING)), Reason.SCORE, file)
    return pc.if_else(numbers, pc.replace_substring(cells, ",", "."), None).cast(pa.float64())
