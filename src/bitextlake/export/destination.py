"""The files of an export. They get their final names only when all of them are complete."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bitextlake.errors import UserError
from bitextlake.export.options import SPLIT_MARK, ExportOptions
from bitextlake.formats.compression import Checksummed, compressed
from bitextlake.formats.writers import Output, Writer, outputs
from bitextlake.lake.corpora import all_corpora, all_testsets
from bitextlake.lake.lake import Lake
from bitextlake.lake.schema import schemas
from bitextlake.lake.state import Slice
from bitextlake.storage.locate import locate
from bitextlake.storage.location import Location

if TYPE_CHECKING:
    import pyarrow as pa

_SHARD = re.compile(r"part-\d{5}\.[\w.]+")


@dataclass(frozen=True)
class _Target:
    output: Output
    final: Location
    temporary: Location


class Destination:
    def __init__(self, options: ExportOptions) -> None:
        self.name = str(locate(options.out))
        self.checksums: dict[str, str] = {}
        self._direction = options.langs
        self._shards = options.shards
        self._splits: dict[str, list[_Target]] = {}
        for split in ("train", *options.held_out):
            found = outputs(options.out.replace(SPLIT_MARK, split), options.langs, bool(options.shards))
            places = [locate(output.path) for output in found]
            self._splits[split] = [
                _Target(o, place, place.temporary_sibling()) for o, place in zip(found, places, strict=True)
            ]
        self.targets = [target.final for split in self._splits.values() for target in split]
        self._temporaries = [target.temporary for split in self._splits.values() for target in split]

    def check(self, lake: Lake, inputs: Sequence[Location] = ()) -> None:
        """Refuses to overwrite an input, a part of the lake, or a folder that holds anything but shards."""
        for target in self.targets:
            protect(target, lake, inputs)
            found = target.stat()
            if found and not self._shards and not found.is_regular:
                raise UserError(f"{target} is a folder or a device. Name a file, or give --shards.")
            if found and self._shards and not found.is_folder:
                raise UserError(f"{target} is a file, but --shards writes a folder. Choose another --out.")
            if self._shards and (alien := [c.name for c in target.children() if not _SHARD.fullmatch(c.name)]):
                raise UserError(f"{target} holds {alien[0]}, which is not a shard. Choose another --out.")

        for earlier in lake.state.of_table("exclusions"):
            files = map(locate, earlier.details["stamps"])
            if any(map(self._replaces, files)):
                self._check_replaces_all(intact_files(earlier))

    def _replaces(self, file: Location) -> bool:
        return file in self.targets or file.parent in self.targets

    def _check_replaces_all(self, files: Sequence[Location]) -> None:
        """An old side beside a new one would be out of step, and an old test split would be in the new train."""
        replaced = list(filter(self._replaces, files))
        if replaced and len(replaced) < len(files):
            left = next(file for file in files if not self._replaces(file))
            raise UserError(
                f"This export would replace {replaced[0]} but not {left}, which was written with it and would no "
                "longer match. Remove that file, or choose another --out."
            )

    def stamps(self) -> dict[str, str | None]:
        """Changes if any of the files is changed or removed."""
        files = [file for target in self.targets for file in (target.children() if self._shards else [target])]
        return {file.path: stat.stamp if (stat := file.stat()) else None for file in files}

    def write(self, split: str, batches: Iterator["pa.RecordBatch"], total: int) -> None:
        """Writes `total` rows under temporary names. Shards are consecutive, and as equal as can be."""
        shards, rest = (self._shards or 1) if split == "train" else 1, None
        for shard in range(shards):
            wanted = total // shards + (shard < total % shards)
            with ExitStack() as stack:
                writers = [stack.enter_context(self._writer(target, shard)) for target in self._splits[split]]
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
    def _writer(self, target: _Target, shard: int) -> Iterator[Writer]:
        output, file, final = target.output, target.temporary, target.final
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


def intact_files(export: Slice) -> list[Location]:
    """The files of an earlier export that are still as it wrote them."""
    files = {locate(path): stamp for path, stamp in export.details["stamps"].items()}
    return [file for file, stamp in files.items() if (stat := file.stat()) and stat.stamp == stamp]


def protect(target: Location, lake: Lake, inputs: Sequence[Location] = ()) -> None:
    """Refuses a destination that would destroy an input, whether read or about to be, or harm the lake."""
    sources = [source for corpus in (*all_corpora(lake), *all_testsets(lake)) for source in corpus.sources]
    read = {file.path for source in sources for file in source.files} | {location.path for location in inputs}
    if not read.isdisjoint(place.path for place in (target, *target.children())):
        raise UserError(f"{target} is an input of the lake, and would be overwritten. Choose another --out.")
    if folder := next((location for location in inputs if location.contains(target)), None):
        raise UserError(f"{target} would be read as an input of {folder} next time. Choose another --out.")
    reserved = [lake.private, *(lake.root / name for name in schemas())]
    if target.contains(lake.root) or any(folder.contains(target) for folder in reserved):
        raise UserError(f"{target} is part of the lake. Choose another --out.")
