"""What the rest of the package may ask of a file or folder."""

import hashlib
import uuid
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BufferedReader
from typing import BinaryIO, Self, cast


@dataclass(frozen=True)
class Stat:
    """`stamp` changes whenever the content may have."""

    size: int
    stamp: str
    is_folder: bool
    is_regular: bool


@dataclass(frozen=True)
class Location(ABC):
    """An absolute path or a URI. Failures are OSErrors."""

    path: str

    @property
    def uri(self) -> str:
        """The name that Spark knows it by."""
        return self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> Self:
        return type(self)(self.path.rpartition("/")[0] or "/")

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path

    def exists(self) -> bool:
        return self.stat() is not None

    def contains(self, other: "Location") -> bool:
        return (other.path + "/").startswith(self.path.rstrip("/") + "/")

    def temporary_sibling(self) -> Self:
        """A hidden name in the same folder, from which a rename is atomic."""
        return self.parent / f".{self.name[:50]}.{uuid.uuid4().hex[:12]}.tmp"

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def sha256(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()

    def write_bytes(self, content: bytes) -> None:
        """Readers see the old content or the new, never a part."""
        temporary = self.temporary_sibling()
        try:
            with temporary.create() as stream:
                stream.write(content)
            temporary.move_to(self)
        finally:
            temporary.delete()

    @abstractmethod
    def stat(self) -> Stat | None:
        """None if nothing is there."""

    @abstractmethod
    def children(self) -> list[Self]:
        """What a folder holds, by name. Empty if there is no folder."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """A buffered, seekable stream of the file."""

    @abstractmethod
    def create(self) -> BinaryIO:
        """A stream that writes the file. Missing folders are made."""

    @abstractmethod
    def move_to(self, target: Self) -> None:
        """Renames, replacing a file that has the name."""

    @abstractmethod
    def delete(self) -> None:
        """Removes a file or a whole folder, if it is there."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[object]:
        """Excludes every other process that locks this name. A dead process holds no lock."""
