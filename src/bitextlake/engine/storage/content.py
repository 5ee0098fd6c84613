"""The file whose bytes stand for an input's content, and its checksum."""

import re
from functools import lru_cache

from bitextlake.engine.storage.location import Location, Stat

_REMEMBERED_DIGESTS = 100_000
_COMMIT = re.compile(r"\d{20}\.json")


def content_of(location: Location) -> Location:
    """The latest commit of a Delta table, which changes whenever the table does. Anything else is itself."""
    stat = location.stat()
    log = (location / "_delta_log").children() if stat and stat.is_folder else []
    return max((file for file in log if _COMMIT.fullmatch(file.name)), key=str, default=location)


@lru_cache(_REMEMBERED_DIGESTS)
def digest_of(location: Location, _: Stat | None) -> str:
    """The SHA-256 of its content. A file may be gigabytes, so it is read again only once its `Stat` differs."""
    return content_of(location).sha256()
