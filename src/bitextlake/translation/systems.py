"""The systems that were trained in a lake, and their files.

Training costs too much to throw away, so a system never goes stale. It records what it was made from instead.
"""

import shutil
import tempfile
import time
from pathlib import Path

from bitextlake.base.errors import UserError
from bitextlake.base.keys import TestsetKey
from bitextlake.base.languages import same_languages
from bitextlake.corpus.choosing.registered import RegisteredTests, screening_mark
from bitextlake.corpus.tables import TestsetFacts
from bitextlake.engine.jars import cache_folder
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Lake
from bitextlake.lake.slices import Slice
from bitextlake.lake.state import SliceRecord, State
from bitextlake.lake.view import LakeView
from bitextlake.translation.tables import TrainedSystem

FOLDER = "models"
MANIFEST = "bitextlake.json"
"""Each folder there that is ours has this file."""
UNUSED = "_unused_since"


def systems_named(state: State, name: str) -> list[SliceRecord]:
    return [made for made in state.of_table("systems") if made.key[1] == name]


def find_system(state: State, name: str, direction: str) -> SliceRecord | None:
    """The one trained for that direction, or else under other codes for the same two languages."""
    found = [made for made in systems_named(state, name) if same_languages(made.key[2], direction)]
    return min(found, key=lambda made: made.key[2] != direction, default=None)


def is_outdated(state: State, system: SliceRecord) -> bool:
    return any(state.fingerprint_of(name) != then for name, then in system.details["made_from"].items())


def unscreened_tests(lake: LakeView, system: TrainedSystem) -> list[Slice[TestsetKey, TestsetFacts]]:
    """The test sets that could match a system's text, but were not kept out of it by today's rule."""
    held = RegisteredTests(lake, system.key.lang_pair).slices
    return [testset for testset in held if screening_mark(testset) not in system.facts.kept_out]


def folder_of(lake: Lake, system: SliceRecord) -> Location:
    return lake.root / FOLDER / system.fingerprint


def local_copy(lake: Lake, system: SliceRecord) -> Path:
    """A folder on this machine with the system's model for CTranslate2."""
    folder = folder_of(lake, system)
    if not folder.exists():
        raise UserError(f"{folder}, which held the system {system.key[1]}, is gone. Train it again.")
    if isinstance(folder, LocalLocation):
        return Path(folder.path)
    copy = cache_folder() / "systems" / system.details["checksum"]
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as temporary:
            Path(temporary, "model").mkdir()
            for file in folder.children():
                if (stat := file.stat()) and stat.is_regular:
                    with file.open() as source, Path(temporary, "model", file.name).open("wb") as target:
                        shutil.copyfileobj(source, target)
            if not copy.exists():
                Path(temporary, "model").rename(copy)
    return Path(copy)


def remove_old_models(lake: Lake, seconds: float) -> int:
    """Removes the files of replaced and removed systems, so long after a call first found them unused."""
    removed = 0
    with lake.locked() as state:
        used = {
            name for made in state.of_table("systems") for name in (made.fingerprint, *made.details.get("parts", []))
        }
        for folder in (lake.root / FOLDER).children():
            mark = folder / UNUSED
            if folder.name in used:
                mark.delete()
            elif len(folder.name) == 32 and (folder / MANIFEST).exists():
                if not mark.exists():
                    mark.write_bytes(str(int(time.time())).encode())
                if int(mark.read_bytes()) <= time.time() - seconds:
                    folder.delete()
                    removed += 1
    return removed
