"""Brings a lake of an earlier format to today's, so that no other module knows an earlier one.

To change the format, raise `FORMAT` and add a `Migration` under that number. A new nullable column needs neither.
The state is migrated in memory whenever it is read, and is saved in the new format when a run first writes.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bitextlake.base.keys import Key
from bitextlake.base.schema import FORMAT, schemas
from bitextlake.lake import journal
from bitextlake.lake.damage import summarise
from bitextlake.lake.state import SliceFiles, State, TableRecord
from bitextlake.lake.table_log import TableLog

_EXAMINED_ENTRIES = 100

Logs = Callable[[str], TableLog]


@dataclass(frozen=True)
class Migration:
    change_state: Callable[[State, Logs], None] = lambda state, log_of: None
    """It writes nothing. It changes a fingerprint only if the slice's rows would now differ."""


def migrate(state: State, log_of: Logs) -> None:
    for number in range(state.format + 1, FORMAT + 1):
        MIGRATIONS[number].change_state(state, log_of)
        state.format = number


def _record_tables(state: State, log_of: Logs) -> None:
    """Format 1 recorded neither the files of its tables nor numbers for its commits."""
    for name in (name for name, schema in schemas().items() if schema.partition_columns):
        log, record = log_of(name), TableRecord()
        log.pending = ()
        if log.exists():
            (record.version, files), record.id = log.snapshot(), str(log.latest().metadata().id)
            record.damaged = sorted(_edited_by_others(log, record.version))
            record.slices = [held for key, held in summarise(files).items() if key not in record.damaged]
        else:
            record.damaged = [each.key for each in state.members(f"{name}/") if each.has_rows]
        record.slices += [SliceFiles(key=key, rows=0, digest="unknown") for key in record.damaged]
        if record.id or record.damaged:
            state.tables[name] = record
    unnumbered, state.journal = state.journal, []
    journal.promise(state, unnumbered, log_of)


def _edited_by_others(log: TableLog, version: int) -> set[Key]:
    """The commits of format 1 were all plain writes of whole slices."""
    edited: set[Key] = set()
    for entry in log.entries(range(max(0, version - _EXAMINED_ENTRIES), version + 1)):
        is_ours = entry.operation in ("WRITE", "RESTORE") and not entry.number
        edited = edited - entry.keys if is_ours else edited | entry.keys
    return edited


def _move_bookkeeping_out_of_facts(state: State, _: Logs) -> None:
    """Format 2 had among a slice's facts the inputs of a kept result, and the checksums of sheets handed out."""
    for table, fact in (("systems", "made_from"), ("lexicons", "inputs")):
        for record in state.members(f"{table}/"):
            record.made_from = record.details.pop(fact, {})
    for record in (*state.members("audit_items/"), *state.members("candidates/")):
        if checksums := record.details.pop("exported", None):
            state.files.handouts[record.name] = checksums


MIGRATIONS = {2: Migration(_record_tables), 3: Migration(_move_bookkeeping_out_of_facts)}
"""By the format that each leads to."""
