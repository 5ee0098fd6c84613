"""From what a user typed to a location."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bitextlake.errors import UserError
from bitextlake.storage.local import LocalLocation
from bitextlake.storage.location import Location


def locate(text: str) -> Location:
    """A path without a scheme is always local, whatever Hadoop's default file system is."""
    scheme = re.match(r"([a-z][a-z0-9+.-]+):/", text)
    if not scheme or scheme[1] == "file":
        path = unquote(urlsplit(text).path) if scheme else text
        return LocalLocation(str(Path(path).expanduser().resolve()))
    if scheme[1] in ("http", "https"):
        raise UserError(f"{text.partition('?')[0]} is a web address. Download the file, and give its path.")

    from bitextlake.storage.hadoop import HadoopLocation

    return HadoopLocation(re.sub("^s3:", "s3a:", text).rstrip("/"))
