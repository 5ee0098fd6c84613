"""Users' SQL: queries and conditions that can only read."""

import re

from pyspark.sql import DataFrame

from bitextlake.base.display import some_of
from bitextlake.base.errors import UserError
from bitextlake.base.progress import note
from bitextlake.base.schema import schemas
from bitextlake.engine.failures import complaint_about_query
from bitextlake.engine.session import engine
from bitextlake.engine.users_sql import users_sql, without_strings
from bitextlake.lake.view import LakeReader, LakeView

_STATEMENT = re.compile(
    r"\b(insert|update|delete|merge|create|drop|alter|truncate|replace|set|reset|use|vacuum|optimize|restore|cache"
    r"|uncache|refresh|load|add|show|describe|explain|call|execute|begin|declare|msck|analyze|comment)\b",
    re.IGNORECASE,
)


def _tables_named_in(query: str) -> list[str]:
    return [name for name in schemas() if re.search(rf"\b{name}\b", query, re.IGNORECASE)]


def note_stale_slices(lake: LakeView, query: str) -> None:
    for table in _tables_named_in(query):
        stale = [record for record in lake.state.members(f"{table}/") if record.stale]
        for has_rows, effect in ((False, "has no rows"), (True, "lacks the rows of new pairs")):
            if keys := ["/".join(record.key) for record in stale if record.has_rows == has_rows]:
                note(f"{table} is stale, and so {effect}, for {some_of(keys)}. See `bitextlake status`.")


def run_query(lake: LakeReader, query: str) -> DataFrame:
    """Refuses anything but a query. The lake's tables go by their names."""
    query = engine().in_dialect(query.strip().rstrip(";"))
    for name in _tables_named_in(query):
        _define_view(lake, name)
    with users_sql("The query is not valid"):
        if not re.match(r"select\b", query, re.IGNORECASE):
            _require_query(query)
        rows = engine().session.sql(query)
        _ = rows.schema  # Spark Connect analyses a query only when it is asked about it.
        return rows


def _require_query(text: str) -> None:
    """`session.sql` carries a statement out at once. Only a query can stand inside another, so that is tried first."""
    try:
        _ = engine().session.sql(f"SELECT 1 FROM ({text}\n)").schema
    except Exception as error:
        if complaint_about_query(error) is not None and _STATEMENT.search(without_strings(text)):
            raise UserError("`sql` only reads: give one SELECT query. The lake is unchanged.") from None
        raise


def _define_view(lake: LakeReader, name: str) -> None:
    if (folder := lake.delta_folder(name)) and engine().can_read_delta(folder):
        source, columns = folder.uri.replace("`", "``"), ", ".join(f"`{each.name}`" for each in schemas()[name].columns)
        engine().session.sql(f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT {columns} FROM delta.`{source}`")
    else:
        # The filter makes it a view that no statement could write to.
        lake.read_whole(name).where("true").createOrReplaceTempView(name)
