"""Folders beside the models, each named after all that decides its content, so that systems can share them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from bitextlake.base.errors import UserError
from bitextlake.base.progress import working
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.rows import read_parquet
from bitextlake.engine.saved import save_rows, saved_pieces
from bitextlake.engine.storage.location import Location
from bitextlake.lake.view import LakeView
from bitextlake.translation.systems import MANIFEST, UNUSED, folder_of

_FACTS = "facts.json"


@dataclass(frozen=True)
class Part:
    """Rows, and some facts about them. The facts are written last, so a part without them is unfinished."""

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
        (part.folder / UNUSED).delete()
        if not part.exists():
            (part.folder / MANIFEST).write_bytes(b"{}")
            (part.folder / _FACTS).write_bytes(json.dumps(make(part)).encode())
    return part
