"""Compressed streams, and checksums of the bytes that pass to or from a file."""

import hashlib
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from xopen import xopen

from bitextlake.errors import UserError

_BUFFER_BYTES = 2**20


class Checksummed(io.RawIOBase):
    """Passes bytes through in either direction, and keeps their count and SHA-256."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.hash = hashlib.sha256()
        self.count = 0

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(len(buffer))
        buffer[: len(content)] = content
        return self._record(content)

    def write(self, content: Any) -> int:
        self._stream.write(content)
        return self._record(content)

    def _record(self, content: bytes) -> int:
        self.hash.update(content)
        self.count += len(content)
        return len(content)


def decompressed(stream: Checksummed) -> BinaryIO:
    """The content, not the name, decides whether and how the stream is compressed."""
    return xopen(io.BufferedReader(stream, _BUFFER_BYTES), "rb", threads=0)


def compressed(stream: Checksummed, compression: str | None) -> BinaryIO:
    """The same content always gives the same bytes: gzip's header gets no time or name."""
    if not compression:
        return cast(BinaryIO, stream)
    return xopen(cast(BinaryIO, stream), "wb", threads=0, format=cast(Any, compression))


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Reports a decompressor's failure as a damaged file."""
    try:
        yield
    except EOFError as error:
        raise UserError(f"{name} is truncated: its compressed data ends early. Fetch it again.") from error
    except Exception as error:
        # Each decompressor has an exception of its own, and bz2's is a bare OSError.
        ours = isinstance(error, zlib.error | lzma.LZMAError) or str(error) == "Invalid data stream"
        if not (ours or type(error).__name__ in ("BadGzipFile", "IsalError", "ZstdError")):
            raise
        raise UserError(f"{name} is damaged and cannot be decompressed: {error}") from error
