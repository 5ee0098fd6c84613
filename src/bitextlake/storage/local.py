"""A file on this machine, or on a file system that it mounts."""

import os
import shutil
import stat
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, Self

from filelock import FileLock

from bitextlake.storage.location import Location, Stat


class LocalLocation(Location):
    @property
    def uri(self) -> str:
        return f"file:{self.path}"

    def stat(self) -> Stat | None:
        try:
            found = Path(self.path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        # Unlike the modification time, the change time cannot be copied from another file.
        stamp = f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"
        return Stat(found.st_size, stamp, stat.S_ISDIR(found.st_mode), stat.S_ISREG(found.st_mode))

    def children(self) -> list[Self]:
        folder = Path(self.path)
        return [self / child.name for child in sorted(folder.iterdir())] if folder.is_dir() else []

    def open(self) -> BinaryIO:
        return Path(self.path).open("rb")

    def create(self) -> BinaryIO:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        return Path(self.path).open("wb")

    def move_to(self, target: Self) -> None:
        # Without this, a power cut could leave the new name on an empty file.
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        Path(self.path).replace(target.path)

    def delete(self) -> None:
        if Path(self.path).is_dir():
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)

    def lock(self) -> AbstractContextManager[object]:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path)
