"""The commits to several tables that one generation of the state promises. Any run can finish them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from bitextlake.base.keys import Key
from bitextlake.lake.damage import summarise
from bitextlake.lake.state import State, TableCommit, TableRecord
from bitextlake.lake.table_log import TableLog


def emptying(slices: Iterable[tuple[str, Key]]) -> list[TableCommit]:
    """The commits that take all rows out of slices, given by table and key."""
    keys = defaultdict(list)
    for table, key in slices:
        keys[table].append(key)
    return [TableCommit(table=table, keys=found, files=[]) for table, found in keys.items()]


def promise(state: State, commits: Sequence[TableCommit], log_of: Callable[[str], TableLog]) -> None:
    """Puts the commits that change anything into the journal, and records what the tables will then hold."""
    for commit in commits:
        log, record = log_of(commit.table), state.tables.setdefault(commit.table, TableRecord())
        keys = set(commit.keys)
        if any(keys):  # A history has no slices.
            kept = [held for held in record.slices if held.key not in keys]
            record.slices = [*kept, *summarise(commit.files).values()]
        is_needed = commit.deletes or commit.metadata or any(earlier.table == commit.table for earlier in state.journal)
        if log.exists() and (is_needed or any(commit.difference(log.files(keys or None)))):
            # After going back to an earlier state, the table may be ahead of the record.
            record.commits = max(record.commits, log.last_number()) + 1
            state.journal.append(commit.model_copy(update={"number": record.commits}))


def resume(state: State, log_of: Callable[[str], TableLog]) -> None:
    """Cuts a journal that another run left down to what is still to do, and can be done.

    Another program's VACUUM may have come since that run died. A slice that lacks rows then shows as damaged.
    """
    left = []
    for commit in state.journal:
        log = log_of(commit.table)
        if log.exists() and (commit.deletes or commit.number > log.last_number()):
            lost = log.lost(commit.files)
            left.append(commit.model_copy(update={"files": [file for file in commit.files if file not in lost]}))
    state.journal = left


def take_as_made(state: State, logs: Iterable[TableLog]) -> None:
    """Lets a run that may not write read the tables as they will be once the journal is applied."""
    for log in logs:
        log.pending = [commit for commit in state.journal if commit.table == log.schema.name]


def apply(state: State, log_of: Callable[[str], TableLog]) -> dict[str, int]:
    """Makes the journal's commits and empties it. Doing so again, however late, changes nothing.

    Returns the tables' new versions.
    """
    versions = {}
    for commit in state.journal:
        log = log_of(commit.table)
        versions[commit.table] = log.commit(commit)
        if commit.deletes:
            # A stalled merge may have committed one of them since they were chosen. From here on it cannot.
            unused = {log.folder / path for path in commit.deletes} - set(map(log.location, log.files()))
            log.folder.request_each(lambda file: file.delete(), unused)
    state.journal = []
    return versions
