"""The files of an export. They get their final names only when all of them are complete."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from bitextlake.errors import UserError
from bitextlake.formats.compression import Checksummed, compressed
from bitextlake.formats.writers import Writer, outputs
from bitextlake.lake.corpora import all_corpora
from bitextlake.lake.lake import Lake
from bitextlake.lake.schema import schemas
from bitextlake.languages import Direction
from bitextlake.storage.locate import locate
from bitextlake.storage.location import Location

if TYPE_CHECKING:
    import pyarrow as pa

_SHARD = re.compile(r"part-\d{5}\.[\w.]+")


class Destination:
    def __init__(self, out: str, direction: Direction, shards: int | None) -> None:
        self.name = str(locate(out))
        self.checksums: dict[str, str] = {}
        self._direction = direction
        self._shards = shards
        self._outputs = outputs(out, direction, bool(shards))
        self.targets = [locate(output.path) for output in self._outputs]
        self._temporaries = [target.temporary_sibling() for target in self.targets]

    def check(self, lake: Lake, inputs: Sequence[Location] = ()) -> None:
        """Refuses to overwrite an input, a part of the lake, or a folder that holds anything but shards."""
        read = {f.path for corpus in all_corpora(lake) for source in corpus.sources for f in source.files}
        for target in self.targets:
            protect(target, lake, read | {location.path for location in inputs})
            found = target.stat()
            if found and not self._shards and not found.is_regular:
                raise UserError(f"{target} is a folder or a device. Name a file, or give --shards.")
            if found and self._shards and not found.is_folder:
                raise UserError(f"{target} is a file, but --shards writes a folder. Choose another --out.")
            if self._shards and (alien := [c.name for c in target.children() if not _SHARD.fullmatch(c.name)]):
                raise UserError(f"{target} holds {alien[0]}, which is not a shard. Choose another --out.")

    def stamps(self) -> dict[str, str | None]:
        """Changes if any of the files is changed or removed."""
        files = [file for target in self.targets for file in (target.children() if self._shards else [target])]
        return {file.path: stat.stamp if (stat := file.stat()) else None for file in files}

    def write(self, batches: Iterator["pa.RecordBatch"], total: int) -> None:
        """Writes `total` rows under temporary names. Shards are consecutive, and as equal as can be."""
        shards, rest = self._shards or 1, None
        for shard in range(shards):
            wanted = total // shards + (shard < total % shards)
            with ExitStack() as stack:
                writers = [stack.enter_context(self._writer(index, shard)) for index in range(len(self.targets))]
                while wanted:
                    batch = rest if rest is not None and rest.num_rows else next(batches)
                    batch, rest = batch.slice(0, wanted), batch.slice(wanted)
                    for writer in writers:
                        writer.write(batch)
                    wanted -= batch.num_rows

    def publish(self) -> None:
        """Old files go first where there are several, so that an old side never sits beside a new one."""
        old = []
        if self._shards or len(self.targets) > 1:
            for target in filter(Location.exists, self.targets):
                old.append(target.temporary_sibling())
                target.move_to(old[-1])
        for temporary, target in zip(self._temporaries, self.targets, strict=True):
            temporary.move_to(target)
        for location in old:
            location.delete()

    def discard(self) -> None:
        for temporary in self._temporaries:
            temporary.delete()

    @contextmanager
    def _writer(self, index: int, shard: int) -> Iterator[Writer]:
        output = self._outputs[index]
        file, final = self._temporaries[index], self.targets[index]
        if self._shards:
            name = f"part-{shard:05d}{output.suffix}"
            file, final = file / name, final / name
        with file.create() as stream:
            summed = Checksummed(stream)
            with compressed(summed, output.compression) as sink:
                writer = output.writer(sink, self._direction)
                yield writer
                writer.finish()
        self.checksums[final.path] = summed.hash.hexdigest()


def protect(target: Location, lake: Lake, inputs: set[str]) -> None:
    """Refuses a destination that would destroy an input or harm the lake."""
    if target.path in inputs or inputs & {child.path for child in target.children()}:
        raise UserError(f"{target} is an input of the lake, and would be overwritten. Choose another --out.")
    reserved = [lake.private, *(lake.root / name for name in schemas())]
    if target.contains(lake.root) or any(folder.contains(target) for folder in reserved):
        raise UserError(f"{target} is part of the lake. Choose another --out.")
