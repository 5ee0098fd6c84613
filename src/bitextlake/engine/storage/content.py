"""The file whose bytes stand for an input's content."""

import re

from bitextlake.engine.storage.location import Location

_COMMIT = re.compile(r"\d{20}\.json")


def content_of(location: Location) -> Location:
    """The latest commit of a Delta table, which changes whenever the table does. Anything else is itself."""
    stat = location.stat()
    log = (location / "_delta_log").children() if stat and stat.is_folder else []
    return max((file for file in log if _COMMIT.fullmatch(file.name)), key=str, default=location)
