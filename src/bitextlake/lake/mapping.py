"""Stages what a kernel makes of stored rows. The workers read and write the files themselves."""

from collections.abc import Collection, Sequence

from bitextlake.base.keys import Key
from bitextlake.engine.batches import Kernel
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.pieces import pieces_in
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import DataFile


def stage_from_table(
    lake: Lake, source: str, keys: Collection[Key], columns: Sequence[str], kernel: Kernel, target: str
) -> list[DataFile]:
    """The kernel gets those columns of those slices."""
    table = lake.table(source)
    return lake.created(target).stage_mapped(table.pieces(table.files(keys)), columns, kernel)


def stage_from_folder(lake: Lake, folder: Location, ddl: str, kernel: Kernel, target: str) -> list[DataFile]:
    """The kernel gets the rows of the Parquet files that the driver has written into a scratch folder."""
    return lake.created(target).stage_mapped(pieces_in(folder), arrow_schema(ddl).names, kernel)
