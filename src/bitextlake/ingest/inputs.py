"""The files that an ingest was given: found, checked, and each matched with a reader."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bitextlake.errors import UserError
from bitextlake.formats.compression import Checksummed, decompressed, naming_damage
from bitextlake.formats.lines import BLOCK_BYTES, check_head
from bitextlake.formats.parallel import ParallelReader
from bitextlake.formats.reader import Reader
from bitextlake.formats.tsv import TsvReader
from bitextlake.ingest.options import InputOptions
from bitextlake.storage.locate import locate
from bitextlake.storage.location import Location, Stat

VERSION = 1


@dataclass(frozen=True)
class InputFile:
    """`name` is the one that was typed, which for a link is not that of `location`."""

    name: str
    location: Location
    stat: Stat

    @classmethod
    def find(cls, text: str) -> "InputFile":
        location = locate(text)
        stat = location.stat()
        if not stat:
            raise UserError(f"{text} does not exist.")
        if not stat.is_regular:
            raise UserError(f"{text} is a {'folder' if stat.is_folder else 'pipe or device'}, not a file.")
        return cls(text.rpartition("/")[2], location, stat)

    @cached_property
    def digest(self) -> str:
        return self.location.sha256()

    def head(self) -> bytes:
        """The first bytes of its text."""
        with self.location.open() as stream, naming_damage(self.name):
            head = decompressed(Checksummed(stream)).read(BLOCK_BYTES)
        check_head(head, self.name)
        return head


@dataclass(frozen=True)
class Input:
    """One source. If `settings` differ from those it was once read with, it is read again."""

    files: tuple[InputFile, ...]
    reader: Reader
    settings: dict[str, Any]


def find_inputs(options: InputOptions) -> list[Input]:
    """Refuses, without Spark, whatever can be told from the paths and the first lines."""
    settings = options.model_dump(mode="json", include={"langs", "src_col", "tgt_col", "score_col", "profile"})
    settings["version"] = VERSION
    if options.src and options.tgt:
        sides = (InputFile.find(options.src), InputFile.find(options.tgt))
        for side in sides:
            side.head()
        inputs = [Input(sides, ParallelReader(), settings)]
    else:
        src, tgt = (options.src_col or 1) - 1, (options.tgt_col or 2) - 1
        score = options.score_col - 1 if options.score_col else None
        inputs = [
            Input((file,), TsvReader.for_head(file.head(), file.name, src, tgt, score), settings)
            for file in map(InputFile.find, options.files)
        ]
    seen = set()
    for file in (file for found in inputs for file in found.files):
        if file.location in seen:
            raise UserError(f"{file.location} is given twice.")
        seen.add(file.location)
    return inputs
