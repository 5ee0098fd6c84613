"""Files that people fill in. One that has been edited is never written over.

Their checksums are in `State.files`, not among the facts of their slice. They are forgotten when the slice is removed
or gets another fingerprint, so a step that makes it again has nothing to carry over.
"""

import hashlib
from collections.abc import Callable, Mapping

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.corpus.files.guard import FileGuard
from bitextlake.corpus.files.staging import write_file
from bitextlake.engine.storage.location import Location
from bitextlake.lake import AnySlice, LakeView, Runner
from bitextlake.lake.state import State


def was_handed_out(lake: LakeView, sample: AnySlice) -> bool:
    return sample.name in lake.state.files.handouts


def hand_out(runner: Runner, sample: AnySlice, files: Mapping[Location, Callable[[], bytes]]) -> bool:
    """Writes those of the slice's files that are not there yet. Returns whether there was any."""
    guard, earlier = FileGuard(runner.lake), runner.lake.state.files.handouts.get(sample.name, {})
    missing, checksums = [file for file in files if not file.exists()], {}
    for file in files:
        if file in missing:
            guard.check(file)
        elif not ((stat := file.stat()) and stat.is_regular and earlier.get(file.path) == file.sha256()):
            raise UserError(f"{file} exists, and may hold someone's work. Move it away, or choose another --out.")
    for file in missing:
        write_file(file, content := files[file]())
        checksums[file.path] = hashlib.sha256(content).hexdigest()

    def record(state: State) -> None:
        if state.fingerprint_of(sample.name) != sample.fingerprint:
            raise ConflictError(f"Another run changed {sample.name} at the same time.")
        state.files.handouts.setdefault(sample.name, {}).update(checksums)

    if missing:
        runner.amend(record)
    return bool(missing)
