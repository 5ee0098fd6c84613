"""A few rows of the driver's, as a DataFrame."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from bitextlake.spark.batches import arrow_schema
from bitextlake.spark.session import session


def small_frame(rows: Sequence[Mapping[str, Any]], ddl: str) -> DataFrame:
    """One partition, sent as Arrow so that no Python worker has to start. Missing values are null."""
    spark = session()
    return spark.createDataFrame(pa.Table.from_pylist(list(rows), arrow_schema(ddl))).coalesce(1)
