"""Writers of exports. The name of the destination chooses one."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from bitextlake.languages import Direction

if TYPE_CHECKING:
    import pyarrow as pa

LANGUAGE_MARK = "{lang}"


class Writer(ABC):
    """Writes batches that have the columns `src` and `tgt` to one file."""

    def __init__(self, stream: BinaryIO, direction: Direction) -> None:
        self.stream = stream
        self.direction = direction

    @abstractmethod
    def write(self, pairs: "pa.RecordBatch") -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Writes whatever follows the last pair."""

    def write_joined(self, *parts: "pa.Array | str") -> None:
        """Writes the parts of each row one after the other."""
        import pyarrow.compute as pc

        from bitextlake.text.buffers import unpack

        data, offsets = unpack(pc.binary_join_element_wise(*parts, ""))
        self.stream.write(data[offsets[0] : offsets[-1]].data)


class TsvWriter(Writer):
    def write(self, pairs: "pa.RecordBatch") -> None:
        self.write_joined(pairs["src"], "\t", pairs["tgt"], "\n")


class SourceWriter(Writer):
    def write(self, pairs: "pa.RecordBatch") -> None:
        self.write_joined(pairs["src"], "\n")


class TargetWriter(Writer):
    def write(self, pairs: "pa.RecordBatch") -> None:
        self.write_joined(pairs["tgt"], "\n")


WRITERS: dict[str, type[Writer]] = {".tsv": TsvWriter}


@dataclass(frozen=True)
class Output:
    """One file of an export or, with shards, one folder of files that end in `suffix`."""

    path: str
    writer: type[Writer]
    suffix: str
    compression: str | None


def outputs(out: str, direction: Direction, sharded: bool) -> list[Output]:
    """What a destination's name asks for. Raises ValueError if it names no format."""
    name = out.rstrip("/").rpartition("/")[2].lower()
    packed = re.search(r"\.(gz|bz2|xz|zst)$", name)
    compression, ending = (packed[1], packed[0]) if packed else (None, "")
    if LANGUAGE_MARK in out:
        sides = ((direction.source, SourceWriter), (direction.target, TargetWriter))
        return [Output(out.replace(LANGUAGE_MARK, lang), kind, f".{lang}{ending}", compression) for lang, kind in sides]
    _, dot, extension = name.removesuffix(ending).rpartition(".")
    suffix = dot + extension if dot else ".tsv" if sharded else ""
    if suffix not in WRITERS:
        raise ValueError(
            f"the name {out!r} does not tell the format. End it in {' or '.join(WRITERS)}, or put "
            f"{LANGUAGE_MARK} in it for line-parallel files. Add .gz to compress"
        )
    return [Output(out, WRITERS[suffix], suffix + ending, compression)]
