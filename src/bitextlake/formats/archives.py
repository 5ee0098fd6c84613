"""Zip archives, opened within limits."""

import zipfile
from typing import BinaryIO

from bitextlake.errors import UserError
from bitextlake.formats.compression import check_expansion, naming_damage

MAX_MEMBERS = 100_000

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED = 1


def zip_members(stream: BinaryIO, name: str) -> list[zipfile.ZipInfo]:
    """The files of an archive. `zipfile` never yields more than the sizes that are checked here."""
    with naming_damage(name), zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_MEMBERS:
        raise UserError(f"{name} holds over {MAX_MEMBERS:,} files, which is past the limit.")
    check_expansion(name, sum(member.file_size for member in members), stream.seek(0, 2))
    if any(member.flag_bits & _ENCRYPTED or member.compress_type not in _METHODS for member in members):
        raise UserError(f"{name} is encrypted, or packed by an unusual method. Unpack it, and give the folder.")
    return sorted(members, key=lambda member: member.filename)
