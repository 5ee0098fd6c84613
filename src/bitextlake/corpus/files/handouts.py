"""Files that people fill in. One that has been edited is never written over."""

import hashlib
from collections.abc import Callable, Mapping

from bitextlake.base.errors import UserError
from bitextlake.corpus.files.guard import FileGuard
from bitextlake.corpus.files.staging import write_file
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord


def hand_out(lake: Lake, made: SliceRecord, files: Mapping[Location, Callable[[], bytes]]) -> bool:
    """Writes those that are not there yet, and notes their checksums with the slice. Returns whether any was new."""
    exported, missing = dict(made.details.get("exported", {})), [file for file in files if not file.exists()]
    guard = FileGuard(lake)
    for file in files:
        if file in missing:
            guard.check(file)
        elif not ((stat := file.stat()) and stat.is_regular and exported.get(file.path) == file.sha256()):
            raise UserError(f"{file} exists, and may hold someone's work. Move it away, or choose another --out.")
    for file in missing:
        write_file(file, content := files[file]())
        exported[file.path] = hashlib.sha256(content).hexdigest()
    if missing:
        lake.commit(
            [Change(made.table, [made.model_copy(update={"details": made.details | {"exported": exported}})], None)]
        )
    return bool(missing)
