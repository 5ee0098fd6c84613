"""Zip archives, opened within limits."""

import copy
import struct
import zipfile
from typing import BinaryIO, cast

from bitextlake.base.errors import UserError
from bitextlake.formats.compression import check_expansion, naming_damage

MAX_MEMBERS = 100_000

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED_OR_PATCHED = 0b1100001
_END_RECORD = struct.Struct("<4s6xH10x")
_MOST_IN_END_RECORD = 0xFFFF  # Of files, and of bytes in the comment after it.


class ZipDirectory:
    """The list of an archive's files. It is read once, since reading it for each of them would be quadratic."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._name = name
        try:
            with naming_damage(name), zipfile.ZipFile(stream) as self._archive:
                entries = self._archive.infolist()
        except (NotImplementedError, ValueError) as error:
            raise self._damaged(str(error)) from error
        size = stream.seek(0, 2)
        # One wrong length makes `zipfile` take the remaining entries for a comment.
        if _declared_count(stream, size) not in (len(entries) & _MOST_IN_END_RECORD, _MOST_IN_END_RECORD):
            raise self._damaged("its list of files is not complete")
        if not all(entry.filename and 0 <= entry.header_offset < size for entry in entries):
            raise self._damaged("its list of files points outside it")
        self.members = sorted((e for e in entries if e.file_size or not e.is_dir()), key=lambda entry: entry.filename)
        if len(self.members) > MAX_MEMBERS:
            raise UserError(f"{name} holds over {MAX_MEMBERS:,} files, which is past the limit.")
        # `zipfile` never yields more than these sizes.
        check_expansion(name, sum(member.file_size for member in self.members), size)
        if any(m.flag_bits & _ENCRYPTED_OR_PATCHED or m.compress_type not in _METHODS for m in self.members):
            raise UserError(f"{name} is encrypted, or packed by an unusual method. Unpack it, and give the folder.")

    def open(self, stream: BinaryIO, member: str) -> BinaryIO:
        """`stream` is the same archive, opened again."""
        archive = copy.copy(self._archive)
        archive.fp = stream
        try:
            return cast(BinaryIO, archive.open(member))
        except UnicodeError as error:
            raise self._damaged("the name of a file cannot be read") from error
        finally:
            archive.fp = None  # The member has the stream now, and the copy has nothing to close.

    def _damaged(self, cause: str) -> UserError:
        return UserError(f"{self._name} is damaged or truncated, and cannot be unpacked: {cause}.")


def _declared_count(stream: BinaryIO, size: int) -> int:
    stream.seek(max(0, size - _END_RECORD.size - _MOST_IN_END_RECORD))
    tail = stream.read()
    return int(_END_RECORD.unpack_from(tail, tail.rfind(b"PK\x05\x06", 0, len(tail) - _END_RECORD.size + 4))[1])
