"""A file on this machine, or on a file system that it mounts."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from filelock import FileLock

from bitextlake.engine.storage.location import Location, Lock, Stat

_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)
_has_hard_links: dict[int, bool] = {}
"""By device, for those on which a lock was taken. Buckets and network drives that are mounted often have none."""


class LocalLocation(Location):
    @property
    def uri(self) -> str:
        return f"file:{self.path}"

    @property
    def delta_uri(self) -> str:
        return Path(self.path).as_uri()

    def delta_options(self) -> dict[str, str]:
        """delta-rs commits with a hard link. Without those, it is the lock alone that keeps writers apart."""
        return {} if _has_hard_links.get(self._nearest().stat().st_dev, True) else {"allow_unsafe_rename": "true"}

    def _nearest(self) -> Path:
        """Itself or, while it does not exist, the closest folder above that does."""
        return next(place for place in (Path(self.path), *Path(self.path).parents) if place.exists())

    def stat(self) -> Stat | None:
        try:
            status = Path(self.path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        # Unlike the modification time, the change time cannot be copied from another file.
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        return Stat(status.st_size, stamp, stat.S_ISDIR(status.st_mode), stat.S_ISREG(status.st_mode))

    def sizes_of(self, paths: Sequence[str]) -> list[int | None]:
        """A `Path` and a `Stat` for each would take several times as long as the looks themselves."""

        def size_of(path: str) -> int | None:
            try:
                return os.stat(f"{self.path}/{path}").st_size  # noqa: PTH116
            except (FileNotFoundError, NotADirectoryError):
                return None

        return list(map(size_of, paths))

    def is_writable(self) -> bool:
        return os.access(self._nearest(), os.W_OK)

    def children(self) -> list[Self]:
        folder = Path(self.path)
        return [self / child.name for child in sorted(folder.iterdir())] if folder.is_dir() else []

    def files(self) -> Iterator[tuple[Self, int]]:
        for folder, _, names in os.walk(self.path):
            for name in names:
                with suppress(FileNotFoundError):
                    yield type(self)(f"{folder}/{name}"), Path(folder, name).stat().st_size

    def open(self) -> BinaryIO:
        return Path(self.path).open("rb")

    def create(self) -> BinaryIO:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        return Path(self.path).open("wb")

    def create_if_absent(self, content: bytes) -> bool:
        with self._written_aside(content) as temporary:
            temporary.make_durable()
            try:
                if _link(temporary, self):
                    return True
            except FileExistsError:
                return False
            with (self.parent / ".lock").lock():
                if self.exists():
                    return False
                temporary.move_to(self)
                return True

    def move_to(self, target: Self) -> None:
        self.make_durable()  # Or a power cut could leave the new name on an empty file.
        Path(self.path).replace(target.path)

    def make_durable(self) -> None:
        with suppress(FileNotFoundError):
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def delete(self) -> None:
        if Path(self.path).is_dir():
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)

    def lock(self) -> Lock:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        self.parent._try_hard_links()
        # A lake that was copied from a remote store has a lease's folder here.
        return _SystemLock(f"{self.path}/lock" if Path(self.path).is_dir() else self.path)

    def _try_hard_links(self) -> None:
        if (device := Path(self.path).stat().st_dev) not in _has_hard_links:
            link = (self / "link").temporary_sibling()
            with link._written_aside(b"") as file:
                _has_hard_links[device] = _link(file, link)
            link.delete()


def _link(file: Location, name: Location) -> bool:
    """False if the file system has no hard links."""
    try:
        os.link(file.path, name.path)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        return False
    return True


class _SystemLock(FileLock):
    def confirm(self) -> None:
        """The operating system takes it from no living process."""
