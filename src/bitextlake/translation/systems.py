"""The systems that were trained in a lake, and their files.

Training costs too much to throw away, so a system never goes stale. It is only outdated once its corpora have changed.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from bitextlake.base.errors import UserError
from bitextlake.base.keys import TestsetKey
from bitextlake.base.languages import same_languages
from bitextlake.base.progress import note, working
from bitextlake.corpus.choosing.registered import RegisteredTests, screening_mark
from bitextlake.corpus.tables import TestsetFacts
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.machine import cache_folder
from bitextlake.engine.rows import read_parquet
from bitextlake.engine.saved import save_rows, saved_pieces
from bitextlake.engine.storage.local import LocalLocation
from bitextlake.engine.storage.location import Location
from bitextlake.lake import LakeView, Slice
from bitextlake.translation.tables import SYSTEMS, TrainedSystem

FOLDER = "models"
MANIFEST = "bitextlake.json"
"""Each folder there that is ours has this file."""
_UNUSED = "_unused_since"
_FACTS = "facts.json"


def systems_named(lake: LakeView, name: str) -> list[TrainedSystem]:
    return [system for system in lake.all(SYSTEMS) if system.key.system == name]


def find_system(lake: LakeView, name: str, direction: str) -> TrainedSystem | None:
    """The one trained for that direction, or else under other codes for the same two languages."""
    alike = [system for system in systems_named(lake, name) if same_languages(system.key.direction, direction)]
    return min(alike, key=lambda system: system.key.direction != direction, default=None)


def warn_if_outdated(lake: LakeView, system: TrainedSystem) -> None:
    if lake.is_outdated(system):
        note(f"The corpora that {system.key.system} ({system.key.direction}) was trained on have changed since.")


def unscreened_tests(lake: LakeView, system: TrainedSystem) -> list[Slice[TestsetKey, TestsetFacts]]:
    """The test sets that could match a system's text, but were not kept out of it by today's rule."""
    held = RegisteredTests(lake, system.key.lang_pair).slices
    return [testset for testset in held if screening_mark(testset) not in system.facts.kept_out]


def folder_of(lake: LakeView, fingerprint: str) -> Location:
    return lake.root / FOLDER / fingerprint


def local_copy(lake: LakeView, system: TrainedSystem) -> Path:
    """A folder on this machine with the system's model for CTranslate2."""
    folder = folder_of(lake, system.fingerprint)
    if not folder.exists():
        raise UserError(f"{folder}, which held the system {system.key.system}, is gone. Train it again.")
    if isinstance(folder, LocalLocation):
        return Path(folder.path)
    copy = cache_folder() / "systems" / system.facts.checksum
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


@dataclass(frozen=True)
class Part:
    """A folder of rows, named after all that decides them, so that systems can share it.

    Its facts are written last, so a part without them is unfinished.
    """

    folder: Location

    def exists(self) -> bool:
        return (self.folder / _FACTS).exists()

    def facts(self) -> dict[str, Any]:
        if not self.exists():
            raise UserError(f"{self.folder}, which held a part of a system, is gone. Train the system again.")
        return dict(json.loads((self.folder / _FACTS).read_bytes()))

    def rows(self, ddl: str) -> DataFrame:
        return read_parquet(saved_pieces(self.folder / "rows"), ddl)

    def save(self, rows: DataFrame) -> DataFrame:
        """Returns them as they are stored."""
        return read_parquet(save_rows(rows, self.folder / "rows"), ddl_of(rows))


def shared_part(lake: LakeView, name: str, activity: str, make: Callable[[Part], dict[str, Any]]) -> Part:
    """Unless the lake has it, `make` saves its rows and returns its facts. A second run waits for the first."""
    part = Part(folder_of(lake, name))
    with working(activity), (lake.private / "locks" / name).lock():
        (part.folder / _UNUSED).delete()
        if not part.exists():
            (part.folder / MANIFEST).write_bytes(b"{}")
            (part.folder / _FACTS).write_bytes(json.dumps(make(part)).encode())
    return part


def has_its_files(lake: LakeView, system: TrainedSystem) -> bool:
    parts = (Part(folder_of(lake, name)) for name in system.facts.parts)
    return folder_of(lake, system.fingerprint).exists() and all(part.exists() for part in parts)


def remove_old_models(lake: LakeView, seconds: float) -> int:
    """Removes the files of replaced and removed systems, so long after a call first found them unused.

    The caller holds the lake's lock.
    """
    removed, used = 0, {name for system in lake.all(SYSTEMS) for name in (system.fingerprint, *system.facts.parts)}
    for folder in (lake.root / FOLDER).children():
        mark = folder / _UNUSED
        if folder.name in used:
            mark.delete()
        elif len(folder.name) == 32 and (folder / MANIFEST).exists():
            if not mark.exists():
                mark.write_bytes(str(int(time.time())).encode())
            if int(mark.read_bytes()) <= time.time() - seconds:
                folder.delete()
                removed += 1
    return removed
