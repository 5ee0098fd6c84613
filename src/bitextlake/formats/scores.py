"""Scores and other numbers, from text."""

import math
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.errors import UserError
from bitextlake.formats.reader import Faults, Reason
from bitextlake.text.buffers import mask

NUMBER = r"^[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
MISSING = r"(?i)^(|-|na|#?n/a|nan|none|null)$"

_MINUS = "\u2212"


def plain_digits(cell: str) -> str:
    """Full-width digits and signs, as a Chinese or Japanese keyboard types them, become those of ASCII."""
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace(_MINUS, "-")).strip()


def parse_scores(cells: pa.Array, faults: Faults, file: int = 0) -> pa.Array:
    """A comma is a decimal mark. A missing score is null, and anything else is a fault."""
    if not mask(pc.string_is_ascii(cells)).all():
        cells = pa.array(map(plain_digits, cells.to_pylist()), pa.string())
    cells = pc.utf8_trim_whitespace(cells)
    numbers = pc.match_substring_regex(cells, NUMBER)
    faults.mark(~mask(numbers) & ~mask(pc.match_substring_regex(cells, MISSING)), Reason.SCORE, file)
    return pc.if_else(numbers, pc.replace_substring(cells, ",", "."), None).cast(pa.float64())


def number_in(cell: str, where: str) -> float | None:
    """Like `parse_scores`, for one cell of a file that must be whole."""
    cell = plain_digits(cell)
    if re.match(MISSING, cell):
        return None
    if not re.match(NUMBER, cell) or math.isinf(number := float(cell.replace(",", "."))):
        raise UserError(f"{where} has {cell[:30]!r} where a number is needed.")
    return number
