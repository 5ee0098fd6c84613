"""Parquet files as a DataFrame."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.engine.batches import joined, map_partitions
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.pieces import Piece, deal_out, stream
from bitextlake.engine.rows import small_frame
from bitextlake.engine.session import engine


def read_parquet(files: Sequence[Piece], ddl: str) -> DataFrame:
    """The engine's own reader skips the columns that a query does not use. Where it cannot serve, workers read."""
    if not files:
        return small_frame([], ddl)
    if engine().can_read(files):
        return engine().read_parquet(files, ddl)
    dealt, columns = deal_out(files, engine().cores), arrow_schema(ddl).names

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (number for batch in batches for number in batch["id"].to_pylist()):
            yield from joined(stream(dealt[number], columns))

    return map_partitions(engine().session.range(0, len(dealt), 1, len(dealt)), read, ddl)
