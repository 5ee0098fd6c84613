"""Tab-separated lines, without quoting."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.errors import UserError
from bitextlake.formats import lines
from bitextlake.formats.reader import Block, Faults, Reader, Reason, Records
from bitextlake.formats.scores import NUMBER, parse_scores
from bitextlake.text.buffers import mask

_URL = re.compile(r"(?:https?|ftp)://\S*$|www\.\S+$")
_NUMBER = re.compile(NUMBER)


@dataclass(frozen=True)
class TsvReader(Reader):
    """Columns count from 0 here."""

    width: int
    src: int
    tgt: int
    score: int | None

    @classmethod
    def for_head(cls, head: bytes, name: str, src: int, tgt: int, score: int | None) -> "TsvReader":
        """Takes the usual number of columns from the first lines, and checks the choice against them."""
        rows = [line.decode(errors="replace").split("\t") for line in head.split(b"\n")]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            separators = [mark for mark in ("|||", ";", ",") if mark in rows[0][0]]
            hint = f"Its separator may be {separators[0]!r}. " if separators else ""
            raise UserError(
                f"{name} has no tab between columns. {hint}Give a TSV file, or line-parallel files with "
                "--src and --tgt."
            )
        width = min(widths, key=lambda found: (-widths[found], found))
        if (needed := max(src, tgt, score or 0) + 1) > width:
            raise UserError(f"{name} has {width} columns, so there is no column {needed}.")
        _check_text_columns([row for row in rows[:1000] if len(row) == width], name, (src, tgt))
        return cls(width, src, tgt, score)

    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        return lines.blocks_in_step(streams, names)

    def parse(self, block: Block) -> Records:
        faults = Faults(block.lines)
        raw = lines.split(block.parts[0])
        rows = pc.split_pattern(lines.decode(raw, faults), "\t")
        faults.mark(mask(pc.equal(pc.binary_length(raw), 0)), Reason.EMPTY)
        faults.mark(mask(pc.not_equal(pc.list_value_length(rows), self.width)), Reason.COLUMNS)
        usable = faults.usable
        starts = rows.offsets.to_numpy()[:-1]

        def column(index: int) -> pa.Array:
            return rows.values.take(pa.array(starts + index, mask=~usable)).fill_null("")

        others = np.array([i for i in range(self.width) if i not in (self.src, self.tgt)], np.int32)
        meta = None
        if len(others):
            names = pa.array((others + 1).astype(str)).take(np.tile(np.arange(len(others)), usable.sum()))
            cells = rows.values.take((starts[usable, None] + others).ravel())
            meta = pa.MapArray.from_arrays(np.cumsum([0, *usable], dtype=np.int32) * len(others), names, cells)
        score = None if self.score is None else parse_scores(column(self.score), faults)
        return Records(column(self.src), column(self.tgt), raw, faults, score, meta)


def _check_text_columns(rows: list[list[str]], name: str, chosen: tuple[int, int]) -> None:
    kinds = [_kind([cell.strip() for cell in column if cell.strip()]) for column in zip(*rows, strict=True)]
    texts = [index for index, kind in enumerate(kinds) if kind == "text"]
    wrong = [index for index in chosen if kinds and kinds[index] in ("URLs", "numbers")]
    if wrong and (len(texts) >= 2 or kinds[wrong[0]] == "URLs"):
        found = " and ".join(f"column {index + 1} holds {kinds[index]}" for index in wrong)
        hint = f" Try --src-col {texts[0] + 1} --tgt-col {texts[1] + 1}." if len(texts) >= 2 else ""
        raise UserError(f"In {name}, {found}, not sentences.{hint}")


def _kind(cells: list[str]) -> str:
    if not cells:
        return "nothing"
    for kind, pattern in (("URLs", _URL), ("numbers", _NUMBER)):
        if sum(bool(pattern.match(cell)) for cell in cells) > 0.8 * len(cells):
            return kind
    return "text"
