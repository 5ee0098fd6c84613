"""Writers of exports. The name of the destination chooses one."""

import codecs
import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, BinaryIO

from bitextlake.base.languages import Direction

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


class LexaccWriter(Writer):
    """The 2012 program's output. Its batches also have `score`."""

    def __init__(self, stream: BinaryIO, direction: Direction) -> None:
        super().__init__(stream, direction)
        stream.write(codecs.BOM_UTF8)

    def write(self, pairs: "pa.RecordBatch") -> None:
        self.write_joined(pairs["src"], "\n", pairs["tgt"], "\n", pairs["score"].cast("string"), "\n\n")


class JsonLinesWriter(Writer):
    """Hugging Face's layout. Normalised text has no control characters, so only two characters need escapes."""

    def write(self, pairs: "pa.RecordBatch") -> None:
        src, tgt = (_escaped(pairs[side], {"\\": "\\\\", '"': '\\"'}) for side in ("src", "tgt"))
        source, target = self.direction.source, self.direction.target
        self.write_joined(f'{{"translation": {{"{source}": "', src, f'", "{target}": "', tgt, '"}}\n')


class TmxWriter(Writer):
    def __init__(self, stream: BinaryIO, direction: Direction) -> None:
        super().__init__(stream, direction)
        stream.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n<header creationtool="bitextlake" '
            f'creationtoolversion="{version("bitextlake")}" segtype="sentence" o-tmf="bitextlake" adminlang="en" '
            f'srclang="{direction.source}" datatype="plaintext"/>\n<body>\n'.encode()
        )

    def write(self, pairs: "pa.RecordBatch") -> None:
        src, tgt = (_escaped(pairs[side], {"&": "&amp;", "<": "&lt;", ">": "&gt;"}) for side in ("src", "tgt"))
        source, target = (f'<tuv xml:lang="{code}"><seg>' for code in (self.direction.source, self.direction.target))
        self.write_joined(f"<tu>{source}", src, f"</seg></tuv>{target}", tgt, "</seg></tuv></tu>\n")

    def finish(self) -> None:
        self.stream.write(b"</body>\n</tmx>\n")


class ParquetWriter(Writer):
    """Hugging Face's layout. Row groups have a fixed size, so the bytes do not depend on how batches arrive."""

    ROW_GROUP = 100_000

    def __init__(self, stream: BinaryIO, direction: Direction) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        super().__init__(stream, direction)
        languages = [direction.source, direction.target]
        features = {"info": {"features": {"translation": {"languages": languages, "_type": "Translation"}}}}
        translation = pa.struct({code: pa.string() for code in languages})
        self._held = pa.schema({"translation": translation}, {"huggingface": json.dumps(features)}).empty_table()
        self._file = pq.ParquetWriter(stream, self._held.schema, use_dictionary=False)

    def write(self, pairs: "pa.RecordBatch") -> None:
        import pyarrow as pa

        schema = self._held.schema
        rows = pa.StructArray.from_arrays([pairs["src"], pairs["tgt"]], type=schema.types[0])
        self._held = pa.concat_tables([self._held, pa.table([rows], schema=schema)])
        while self._held.num_rows >= self.ROW_GROUP:
            self._flush()

    def finish(self) -> None:
        if self._held.num_rows:
            self._flush()
        self._file.close()

    def _flush(self) -> None:
        self._file.write_table(self._held.slice(0, self.ROW_GROUP).combine_chunks())
        self._held = self._held.slice(min(self.ROW_GROUP, self._held.num_rows))


def _escaped(texts: "pa.Array", escapes: dict[str, str]) -> "pa.Array":
    import pyarrow.compute as pc

    for character, escape in escapes.items():
        texts = pc.replace_substring(texts, character, escape)
    return texts


WRITERS: dict[str, type[Writer]] = {
    ".tsv": TsvWriter,
    ".tmx": TmxWriter,
    ".jsonl": JsonLinesWriter,
    ".parquet": ParquetWriter,
    ".lexacc": LexaccWriter,
}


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
            f"the name {out!r} does not tell the format. End it in {', '.join(WRITERS)}, or put "
            f"{LANGUAGE_MARK} in it for line-parallel files. Add .gz to compress"
        )
    if compression and suffix == ".parquet":
        raise ValueError(f"Parquet is compressed inside. Leave {ending} off the name")
    return [Output(out, WRITERS[suffix], suffix + ending, compression)]
