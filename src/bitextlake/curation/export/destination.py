"""The files of an export. They get their final names only when all of them are complete."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import pyarrow as pa

from bitextlake.base.errors import UserError
from bitextlake.corpus.choosing.options import SPLIT_MARK, ExportOptions
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.files.guard import FileGuard
from bitextlake.corpus.files.staging import remove_abandoned, staging_folder
from bitextlake.corpus.tables import EXCLUSIONS, ExportFacts, ExportKey
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.location import Location
from bitextlake.formats.compression import Checksummed, compressed
from bitextlake.formats.writers import Output, Writer, outputs
from bitextlake.lake import LakeView, Slice

_SHARD = re.compile(r"part-\d{5}\.[\w.]+")


class Destination:
    def __init__(self, options: ExportOptions) -> None:
        self.name = str(locate(options.out))
        self.checksums: dict[str, str] = {}
        self._direction = options.langs
        self._shards = options.shards
        self._splits = {
            split: outputs(options.out.replace(SPLIT_MARK, split), options.langs, bool(options.shards))
            for split in ("train", *options.held_out)
        }
        self.targets = [locate(output.path) for split in self._splits.values() for output in split]
        self._staging: dict[Location, Location] = {}
        self._cleanup = ExitStack()

    def check(self, lake: LakeView) -> None:
        """Refuses to harm a user's file or the lake. Also removes the temporary files of killed exports."""
        guard = FileGuard(lake)
        for target in self.targets:
            if self._shards:
                self._check_folder(guard, target)
            elif (found := target.stat()) and not found.is_regular:
                raise UserError(f"{target} is a folder or a device. Name a file, or give --shards.")
            else:
                guard.check(target)
            guard.check_not_read_back(target)

        # A split that has been registered as a test set stays out of the new files, so it may stay beside them.
        tests = RegisteredTests(lake, self._direction.lang_pair).paths()
        for earlier in lake.all(EXCLUSIONS):
            files = [locate(path) for path in earlier.facts.stamps if path not in tests]
            if any(map(self._replaces, files)) and not all(map(self._replaces, files)):
                self._check_replaces_all([file for file in files if guard.wrote(file, earlier)])
        for folder in {target.parent for target in self.targets}:
            remove_abandoned(folder)

    def _check_folder(self, guard: FileGuard, folder: Location) -> None:
        """The whole folder is replaced, so it may hold nothing but the lake's own shards."""
        guard.check_place(folder)
        if (found := folder.stat()) and not found.is_folder:
            raise UserError(f"{folder} is a file, but --shards writes a folder. Choose another --out.")
        for file in folder.children():
            if not _SHARD.fullmatch(file.name):
                raise UserError(f"{folder} holds {file.name}, which is not a shard. Choose another --out.")
            guard.check(file)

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

    def checksums_of(self, split: str) -> dict[str, str]:
        """Those of the files that have been written for it."""
        targets = {locate(output.path) for output in self._splits[split]}
        files = {path: locate(path) for path in self.checksums}
        return {path: self.checksums[path] for path, file in files.items() if targets & {file, file.parent}}

    def stamps(self) -> dict[str, str | None]:
        """Changes if any of the files is changed or removed."""
        files = [file for target in self.targets for file in (target.children() if self._shards else [target])]
        return {file.path: stat.stamp if (stat := file.stat()) else None for file in files}

    def write(self, split: str, batches: Iterator[pa.RecordBatch], total: int) -> None:
        """Writes `total` rows under temporary names. Shards are consecutive, and as equal as can be."""
        shards, rest = (self._shards or 1) if split == "train" else 1, None
        for shard in range(shards):
            wanted = total // shards + (shard < total % shards)
            with ExitStack() as stack:
                writers = [stack.enter_context(self._writer(output, shard)) for output in self._splits[split]]
                while wanted:
                    batch = rest if rest is not None and rest.num_rows else next(batches)
                    batch, rest = batch.slice(0, wanted), batch.slice(wanted)
                    for writer in writers:
                        writer.write(batch)
                    wanted -= batch.num_rows

    def publish(self) -> None:
        """Old files go first where there are several, so that an old side never sits beside a new one."""
        if self._shards or len(self.targets) > 1:
            for target in filter(Location.exists, self.targets):
                target.move_to(self._staged(target).parent / "old")
        for target in self.targets:
            self._staged(target).move_to(target)

    def discard(self) -> None:
        """Removes what was not published, and what was replaced."""
        self._cleanup.close()

    def _staged(self, target: Location) -> Location:
        if target not in self._staging:
            self._staging[target] = self._cleanup.enter_context(staging_folder(target.parent)) / "new"
        return self._staging[target]

    @contextmanager
    def _writer(self, output: Output, shard: int) -> Iterator[Writer]:
        file = self._staged(final := locate(output.path))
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


def intact_files(export: Slice[ExportKey, ExportFacts]) -> list[Location]:
    """The files of an earlier export that are still as it wrote them."""
    files = {locate(path): stamp for path, stamp in export.facts.stamps.items()}
    return [file for file, stamp in files.items() if (stat := file.stat()) and stat.stamp == stamp]
