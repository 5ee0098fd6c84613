"""Holds the state against the tables, to find rows that are not as this lake's own commits left them.

The state records each table's version, and each slice's files and number of rows. A slice is damaged if a commit
that the state does not know changed its rows. That is another program's doing, or the state is an old one.
Merging files changes no row, and a slice that is restored to its recorded files is whole again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from urllib.parse import unquote

from bitextlake.base.display import some_of
from bitextlake.base.errors import UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.keys import Key
from bitextlake.base.schema import schemas
from bitextlake.engine.storage.location import Location
from bitextlake.lake.state import STALE, DataFile, SliceFiles, State, TableRecord, slice_name
from bitextlake.lake.table_log import TableLog

RENEWED_UNASKED = ("verdicts", "corpus_stats")
"""These follow from other tables at little cost, so damage to them stops no command."""


def summarise(files: Iterable[DataFile]) -> dict[Key, SliceFiles]:
    by_key = defaultdict(list)
    for file in files:
        by_key[file.key].append(file)
    return {
        key: SliceFiles(
            key=key,
            rows=sum(file.rows for file in group),
            digest=fingerprint(sorted(unquote(file.path) for file in group)),
        )
        for key, group in by_key.items()
    }


def examine(state: State, root: Location, log_of: Callable[[str], TableLog], only: Set[str] | None = None) -> None:
    """Brings `state.tables` up to date. A table that is at its recorded version is not opened."""
    names = only
    if names is None:
        names = {child.name for child in root.children()} | {*state.tables, *(s.table for s in state.slices.values())}
    # The other tables are histories of runs, on which nothing depends.
    logs = [log_of(name) for name, schema in schemas().items() if name in names and schema.partition_columns]

    def is_as_recorded(log: TableLog) -> bool:
        record = state.tables.get(log.schema.name)
        return bool(record and record.id and not record.damaged and log.is_at(record.version))

    for log, is_unchanged in zip(logs, root.request_each(is_as_recorded, logs), strict=True):
        if not is_unchanged:
            record = state.tables.setdefault(log.schema.name, TableRecord())
            if log.exists():
                _compare(record, log)
            else:
                record.damaged = [held.key for held in state.members(f"{log.schema.name}/") if held.has_rows]


def find_lost_files(state: State, log_of: Callable[[str], TableLog]) -> None:
    """Also counts a slice as damaged if a file of it is gone or cut short."""
    for name, record in state.tables.items():
        if record.slices and (log := log_of(name)).exists():
            lost = {file.key for file in log.lost(log.files())}
            record.damaged = sorted({*record.damaged, *lost})


def describe(state: State, log_of: Callable[[str], TableLog]) -> dict[str, str]:
    """For each damaged table, what is wrong and the way out."""
    return {name: _describe(name, record, log_of(name)) for name, record in state.tables.items() if record.damaged}


def refuse(descriptions: dict[str, str]) -> None:
    if grave := [text for name, text in descriptions.items() if name not in RENEWED_UNASKED]:
        raise UserError(grave[0] if len(grave) == 1 else f"{grave[0]} `bitextlake status` names more such tables.")


def _describe(name: str, record: TableRecord, log: TableLog) -> str:
    slices = some_of(slice_name(name, key) for key in record.damaged)
    if log.exists():
        fault = f"The table {name} does not have the rows that the lake recorded for {slices}."
        cause = " Another program changed them, or parts of the lake are from different times."
        is_restorable = record.whole_at is not None and record.whole_at < record.version
        restore = f"Restore {log.folder} " + (f"to version {record.whole_at}" if is_restorable else "from a copy")
    else:
        fault, cause = f"The table {name} is missing, and the lake recorded {slices} in it.", ""
        restore = f"Copy it back to {log.folder}"
    if name in RENEWED_UNASKED:
        return f"{fault} The next command that needs them makes them again."
    return f"{fault}{cause} {restore}, or give those rows up with `bitextlake maintain --forget-damaged`."


def give_up(state: State, name: str) -> list[tuple[str, Key]]:
    """Takes a table's damaged slices out of the state. Returns the slices that must now be emptied.

    What was derived becomes stale, so that it is asked for and not taken as never made. What was read or trained
    is forgotten, with the parts that it has in other tables, so that the same command makes all of it again.
    """
    emptied, columns = [], schemas()[name].partition_columns
    alike = [table for table, schema in schemas().items() if schema.partition_columns == columns]
    for key in state.tables[name].damaged:
        emptied.append((name, key))
        record = state.slices.get(slice_name(name, key))
        if record and not record.inputs:
            parts = filter(None, (state.slices.get(slice_name(table, key)) for table in alike))
            emptied += state.drop([part.name for part in parts if not part.inputs])
        elif record and name in RENEWED_UNASKED:
            emptied += state.drop([record.name])
        elif record:
            state.put([record.model_copy(update={"fingerprint": STALE, "spared": None})])
    return emptied


def _compare(record: TableRecord, log: TableLog) -> None:
    (version, files), table_id = log.snapshot(), str(log.latest().metadata().id)
    present, expected = summarise(files), {found.key: found for found in record.slices}
    differing = {key for key in {*present, *expected} if present.get(key) != expected.get(key)}
    is_same_history = record.id == table_id and version >= record.version
    if differing and is_same_history:
        suspects = {key for key in differing if _rows(present.get(key)) != _rows(expected.get(key))}
        for entry in log.entries(range(record.version + 1, version + 1)):
            if entry.number is None or entry.number > record.commits:
                suspects |= entry.keys
        differing &= {*suspects, *record.damaged}
    if not differing or not record.damaged:
        record.whole_at = record.version if differing and is_same_history else None
    record.id, record.version, record.damaged = table_id, version, sorted(differing)
    # A damaged slice keeps what was expected of it, by which it is known again after a restore.
    record.slices = [held for key, held in present.items() if key not in differing]
    record.slices += [held for key, held in expected.items() if key in differing]


def _rows(found: SliceFiles | None) -> int:
    return found.rows if found else 0
