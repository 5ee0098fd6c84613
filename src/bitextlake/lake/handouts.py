"""Files that people fill in. One that has been edited is never written over."""

import hashlib
from collections.abc import Callable, Mapping

from bitextlake.errors import UserError
from bitextlake.export.destination import protect
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import Slice
from bitextlake.storage.location import Location


def hand_out(lake: Lake, made: Slice, files: Mapping[Location, Callable[[], bytes]]) -> bool:
    """Writes those that are not there yet, and notes their checksums with the slice. Returns whether any was new."""
    exported, missing = dict(made.details.get("exported", {})), [file for file in files if not file.exists()]
    for file in files:
        protect(file, lake)
        if (stat := file.stat()) and not (stat.is_regular and exported.get(file.path) == file.sha256()):
            raise UserError(f"{file} exists, and may hold someone's work. Move it away, or choose another --out.")
    for file in missing:
        file.write_bytes(content := files[file]())
        exported[file.path] = hashlib.sha256(content).hexdigest()
    if missing:
        lake.commit(
            [Change(made.table, [made.model_copy(update={"details": made.details | {"exported": exported}})], None)]
        )
    return bool(missing)
