"""A lake: its tables, and commits that change several of them as one.

The lock only spares runs from failing. What keeps them apart, even if one has stalled and lost it, is that
each generation of the state and each version of a table can be created once.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.progress import note, working
from bitextlake.base.schema import FORMAT, schemas
from bitextlake.engine.ddl import arrow_table
from bitextlake.engine.storage.location import Location, Lock
from bitextlake.lake import damage, journal, migrations
from bitextlake.lake.state import DataFile, SliceRecord, State, TableCommit, slice_name
from bitextlake.lake.table_files import TableFiles
from bitextlake.lake.tables import Tables


@dataclass(frozen=True)
class Change:
    """New content for some slices of a table, or rows to append if no slice is named.

    With `files` None, the rows stay and only what is recorded about the slices changes.
    """

    table: str
    slices: Sequence[SliceRecord]
    files: Sequence[DataFile] | None


class Lake(Tables):
    """A damaged lake is refused, unless `admits_damage`."""

    def __init__(self, root: Location, admits_damage: bool = False) -> None:
        super().__init__(root)
        # What this object has committed, for the `runs` table.
        self.written: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        # The runner keeps its own records in the state through these two. The second also gets the slices
        # of the commit, and what it changes is saved along with them.
        self.after_load: Callable[[State], None] = lambda state: None
        self.before_commit: Callable[[State, Sequence[SliceRecord]], None] = lambda state, slices: None
        self._admits_damage = admits_damage
        self._told: set[str] = set()

    def refresh(self) -> None:
        """Reads the state again, after finishing any commit that a dead run left half made."""
        self.state = self._latest()
        self.queried.clear()

    def created(self, name: str) -> TableFiles:
        """The table, to be written. It is made empty if it is not there yet, and gains the columns that are new."""
        self._require_writable()
        table, log = self.table(name), self.log(name)
        if not table.exists() or log.new_columns():
            with self._lock():
                if not self.exists():  # A folder that has tables and no state is taken for someone else's.
                    self._store.mark_complete(self._store.load().state)
                table.create()
                table.add_new_columns()
        log.require_columns()
        return table

    def stage_rows(self, name: str, rows: Sequence[Mapping[str, Any]]) -> list[DataFile]:
        """Writes rows that the driver holds as files of a table, which stay invisible until `commit`."""
        return self.created(name).stage_batches(arrow_table(rows, schemas()[name].ddl).to_batches()) if rows else []

    def commit(
        self, changes: Sequence[Change], publish: Callable[[], None] = lambda: None, removed: Collection[str] = ()
    ) -> None:
        """Makes all the changes, forgets the slices `removed`, and empties the slices that they make stale.

        Raises ConflictError if another run has changed an input of a slice, or the slice itself, since
        `refresh`. `publish` runs under the lock once that is ruled out.
        """
        commits = [
            TableCommit(table=change.table, keys=[made.key for made in change.slices], files=list(change.files))
            for change in changes
            if change.files is not None
        ]
        for commit in commits:
            self.created(commit.table)
        self._make_durable(commits)  # Before the lock is taken, since a large file takes long.
        slices = [made for change in changes for made in change.slices]
        with self._lock() as lock:
            state = self._latest(holds_lock=True)
            for made in slices:
                if state.fingerprint_of(made.name) not in (self.state.fingerprint_of(made.name), made.fingerprint):
                    raise ConflictError(f"Another run changed {made.name} at the same time.")
            state.put(slices)
            gone = state.drop(removed)
            for made in slices:
                if not made.stale and state.inputs_changed(made):
                    raise ConflictError(f"Another run changed what {made.name} is made from.")
            if any(self.log(commit.table).lost(commit.files) for commit in commits):
                raise ConflictError("`maintain` or another program removed files that this run had not yet committed.")
            self.require_queried_files()
            lock.confirm()
            publish()
            # Stale rows go first, so that other engines never see them beside the new ones.
            commits = [*self._emptying_stale(state), *journal.emptying(gone), *commits]
            self.before_commit(state, slices)
            self._write(state, commits)
        self.state = state
        self.written |= {made.name: made.fingerprint for made in slices if not made.stale}

    def amend(self, change: Callable[[State], None]) -> None:
        """Saves a change to the state that involves no slice. This object sees no other run's commits through it."""
        with self._lock():
            state = self._latest(holds_lock=True)
            change(state)
            self._write(state, [])
        change(self.state)

    def remove(self, chosen: Callable[[SliceRecord], bool]) -> None:
        """Empties and forgets the chosen slices, and empties those that this makes stale."""
        with self.locked() as state:
            gone = state.drop([made.name for made in state.slices.values() if chosen(made)])
            for name, key in gone:  # A slice that is only given up as damaged keeps its own.
                state.settings.pop(slice_name(name, key), None)
            self._write(state, [*self._emptying_stale(state), *journal.emptying(reversed(gone))])

    def delete_files(self, name: str, choose: Callable[[], list[str]]) -> int:
        """Deletes files from a table's folder, and returns their number. `choose` gives their paths under the lock.

        It is a commit like any other. So a run that staged one of them commits either before the choice, or
        after the file is gone, and then notices.
        """
        with self.locked() as state:
            if paths := choose():
                self._write(state, [TableCommit(table=name, keys=[], files=[], deletes=paths)])
        return len(paths)

    def find_damage(self) -> dict[str, str]:
        """Refreshes, and also looks for each file of each table. Says by table what is wrong, and the way out."""
        self.state = self._latest(is_thorough=True)
        return damage.describe(self.state, self.log)

    def forget_damaged(self) -> list[str]:
        """Empties the damaged slices, and those that this makes stale. Returns the names of the first."""
        with self._lock():
            self.state = state = self._latest(holds_lock=True, is_thorough=True)
            gone = [part for name in list(state.tables) for part in damage.give_up(state, name)]
            self._write(state, [*self._emptying_stale(state), *journal.emptying(gone)])
        return sorted({slice_name(name, key) for name, key in gone})

    @contextmanager
    def locked(self) -> Iterator[State]:
        """Holds the commit lock, and gives the latest state."""
        with self._lock():
            self.state = self._latest(holds_lock=True)
            yield self.state

    def _lock(self) -> Lock:
        self._require_writable()
        return (self.private / "lock").lock()

    def _require_writable(self) -> None:
        if not self.is_writable:
            raise UserError(f"The lake at {self.root} is read-only, and this command has to write to it.")

    def _latest(self, holds_lock: bool = False, is_thorough: bool = False) -> State:
        """The latest state, held against the tables."""
        while True:
            loaded = self._store.load()
            state, must_finish = loaded.state, not loaded.is_complete and self.is_writable
            if must_finish and not holds_lock:
                with self._lock():
                    return self._latest(True, is_thorough)
            self._tell(loaded.warning)
            if state.format < FORMAT:
                migrations.migrate(state, self.log)
                if holds_lock:  # Before any other write, since the earliest releases look at this copy only.
                    self._store.mark_complete(state)
            journal.resume(state, self.log)
            if must_finish:
                if state.journal:
                    note("Finishing the commit of an interrupted run.")
                journal.apply(state, self.log)
            journal.take_as_made(state, map(self.log, schemas()))
            damage.examine(state, self.root, self.log)
            if is_thorough or state.to_rewrite:
                damage.find_lost_files(state, self.log)
            # The commits of a run that has moved on since the state was read look like damage.
            if state.damaged_slices() and self._store.latest_generation() > state.generation:
                continue
            if must_finish:
                self._store.mark_complete(state)
            if holds_lock:
                self._update_tables(state)
            elif self._awaits_rewriting(state):
                with self._lock():
                    return self._latest(True, is_thorough)
            if not self._admits_damage:
                self._deal_with_damage(state)
            self.after_load(state)
            return state

    def _awaits_rewriting(self, state: State) -> bool:
        names = [*state.to_rewrite, *(commit.table for commit in state.journal if commit.metadata)]
        names = [name for name in names if self.log(name).exists()]
        if names and not self.is_writable:
            raise UserError(
                f"The lake at {self.root} is read-only, and its table {names[0]} has to be migrated before this "
                "bitextlake can read it. Have someone who may write to it run `bitextlake status` once."
            )
        return bool(names)

    def _update_tables(self, state: State) -> None:
        """Migrates their rows and adds their new columns. A damaged table waits, so that it can still be restored."""
        for name in list(state.to_rewrite):
            damaged = state.tables[name].damaged if name in state.tables else []
            if not damaged or name in damage.RENEWED_UNASKED:
                with working(f"migrating {name}"):
                    commits = migrations.rewriting(self.log(name), damaged) if self.log(name).exists() else []
                self._make_durable(commits)
                state.to_rewrite.remove(name)
                self._write(state, commits)
        columns = fingerprint([schema.ddl for schema in schemas().values()])
        if state.columns != columns:
            for name in schemas():
                if name not in state.to_rewrite and self.log(name).exists():
                    self.table(name).add_new_columns()
            state.columns = columns

    def _make_durable(self, commits: Sequence[TableCommit]) -> None:
        for commit in commits:
            for file in commit.files:
                self.log(commit.table).location(file).make_durable()

    def _deal_with_damage(self, state: State) -> None:
        found = damage.describe(state, self.log)
        damage.refuse(found)
        for name, text in found.items():
            self._tell(text)
            damage.give_up(state, name)

    def _emptying_stale(self, state: State) -> list[TableCommit]:
        """Marks what has become stale. Damaged rows that are renewed unasked go too."""
        stale = [(made.table, made.key) for made in reversed(state.mark_stale())]
        damaged = [(name, key) for name, key in state.damaged_slices() if name in damage.RENEWED_UNASKED]
        return journal.emptying([*stale, *(() if self._admits_damage else damaged)])

    def _write(self, state: State, commits: Sequence[TableCommit]) -> None:
        journal.promise(state, commits, self.log)
        self._store.save(state)
        self.versions |= journal.apply(state, self.log)
        damage.examine(state, self.root, self.log, only={commit.table for commit in commits})
        self._store.mark_complete(state)

    def _tell(self, warning: str | None) -> None:
        if warning and warning not in self._told:
            self._told.add(warning)
            note(warning)
