"""What every reader does: cut a stream into blocks on the driver, and parse blocks on the executors."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from bitextlake.text.buffers import Array


class Reason(IntEnum):
    """Why a line is unusable. `rejects` has the name in lower case."""

    NONE = 0
    TOO_LONG = 1
    ENCODING = 2
    COLUMNS = 3
    SCORE = 4
    EMPTY = 5


@dataclass(frozen=True)
class Block:
    """Consecutive whole lines, with one part for each file that is read in step."""

    first_line: int
    lines: int
    parts: Sequence[bytes]


class Faults:
    """The first fault found in each line of a block, and which of the files has it."""

    def __init__(self, lines: int) -> None:
        self.reasons = np.zeros(lines, np.int8)
        self.files = np.zeros(lines, np.int8)

    def mark(self, found: Array, reason: Reason, file: int = 0) -> None:
        fresh = found & self.usable
        self.reasons[fresh], self.files[fresh] = reason, file

    @property
    def usable(self) -> Array:
        return np.asarray(self.reasons == 0)


@dataclass(frozen=True)
class Records:
    """A parsed block: one entry for each line. A faulty line has some placeholder for its texts."""

    src: pa.Array
    tgt: pa.Array
    raw: pa.Array
    faults: Faults
    score: pa.Array | None = None
    meta: pa.Array | None = None


class Reader(ABC):
    """Reads one source. It is sent to the executors, so it holds only plain settings."""

    @abstractmethod
    def blocks(self, streams: Sequence[BinaryIO], names: Sequence[str]) -> Iterator[Block]:
        """Does as little as it can, since a single thread runs it."""

    @abstractmethod
    def parse(self, block: Block) -> Records: ...
