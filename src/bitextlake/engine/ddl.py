"""Column lists in Spark SQL's notation, such as `id BIGINT, links ARRAY<INT>`. PySpark needs a server to read one."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

_PLAIN_TYPES = {
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "timestamp": pa.timestamp("us", "UTC"),
}


@cache
def arrow_schema(ddl: str) -> pa.Schema:
    return pa.schema(_fields(deque(re.findall(r"`[^`]+`|\w+|>", ddl))))


def arrow_table(rows: Sequence[Mapping[str, Any]], ddl: str) -> pa.Table:
    """Missing values are null."""
    return pa.Table.from_pylist(list(rows), arrow_schema(ddl))


def spark_schema(ddl: str) -> StructType:
    return from_arrow_schema(arrow_schema(ddl))


def ddl_of(rows: DataFrame) -> str:
    return ", ".join(f"`{name}` {kind}" for name, kind in rows.dtypes)


def _fields(words: deque[str]) -> list[pa.Field]:
    fields = []
    while words and words[0] != ">":
        fields.append(pa.field(words.popleft().strip("`"), _type(words)))
    return fields


def _type(words: deque[str]) -> pa.DataType:
    name = words.popleft().lower()
    if name == "array":
        nested = pa.list_(pa.field("element", _type(words)))
    elif name == "map":
        nested = pa.map_(_type(words), _type(words))
    elif name == "struct":
        nested = pa.struct(_fields(words))
    else:
        return _PLAIN_TYPES[name]
    words.popleft()  # The closing bracket
    return nested
