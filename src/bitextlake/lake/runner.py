"""Runs steps. It alone refuses stale inputs, fingerprints, skips, sizes the session, commits and retries."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any, TypeVar

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.progress import note
from bitextlake.base.schema import schemas
from bitextlake.engine.session import size_session
from bitextlake.engine.storage.location import Location
from bitextlake.lake import upkeep
from bitextlake.lake.inputs import Inputs, UnplannedError
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.slices import AnySlice, AnyTarget, F, K, Slice
from bitextlake.lake.state import STALE, DataFile, SliceRecord, Spared, State
from bitextlake.lake.step import Output, Step
from bitextlake.lake.view import LakeReader, LakeView

ATTEMPTS = 5

Result = TypeVar("Result")
Choice = Callable[[SliceRecord], bool]


class Policy:
    """What the layers above add to the protocol, for every step at once."""

    def after_load(self, lake: LakeView) -> None:
        """May correct the state that has just been read."""

    def before_reading(self, lake: LakeView, names: Collection[str]) -> Iterable[Step[Any, Any]]:
        """Refuses those inputs, or gives the steps that bring them up to date."""
        return ()

    def before_commit(self, state: State, slices: Sequence[SliceRecord]) -> None:
        """What it changes in the state is saved along with those slices."""


class Runner:
    """Jobs look at `lake`, and read rows for their summaries through `reader`."""

    def __init__(self, root: Location, policy: Policy, admits_damage: bool = False) -> None:
        self._lake = Lake(root, admits_damage)
        self._lake.after_load, self._lake.before_commit = self._after_load, policy.before_commit
        self._policy = policy
        self.lake, self.reader = LakeView(self._lake), LakeReader(self._lake)
        self.planned: set[str] = set()
        """The names of the targets of all steps so far, due or not."""

    def make(self, step: Step[K, F]) -> list[Slice[K, F]]:
        """Makes the step's targets that are due, and returns the slices that it output."""
        targets = self._plan(step)
        self.planned.update(target.name for target in targets)
        due = self.lake.due(targets)
        if not due:
            return []
        own = {name for target in due for name in (target.name, *target.also_makes)}
        read = _read_by(due)
        inputs, made = Inputs(self._lake, read, own, self._lake.created), []
        own.update(target.name for target in targets)
        # A commit brings in those of other runs. Later outputs were still computed from the inputs as they are now.
        own_tables = tuple({name.partition("/")[0] + "/" for name in own})
        as_planned = {name: self.lake.fingerprint_of(name) for name in read if not name.startswith(own_tables)}
        replaced = {target.name: self.lake.fingerprint_of(target.name) for target in due}
        size_session(sum(target.rows for target in due))
        with inputs.scratch, closing(step.compute(due, inputs)) as outputs:  # type: ignore[type-var]
            for output in outputs:
                if unplanned := {target.name for target, _ in output.made} - own:
                    raise UnplannedError(f"A step made {min(unplanned)}, which is not among its targets.")
                for name in (target.name for target, _ in output.made if target.name in replaced):
                    if self.lake.fingerprint_of(name) not in (replaced.pop(name), STALE):
                        raise ConflictError(f"Another run changed {name} at the same time.")
                made += self._commit(output, step.keeps_results, step.works_read_only, as_planned)
        return made

    def is_due(self, step: Step[K, F]) -> bool:
        """Whether `make` would have work, for a job that would first have to make that step's inputs."""
        return bool(self.lake.due(step.plan(self.lake)))

    def save_facts(self, changed: Iterable[AnySlice]) -> None:
        """Changes the facts of slices, whose rows and fingerprints stay. `Slice.with_facts` makes the copies."""
        self._commit(Output(new_facts=list(changed)))

    def remove(self, chosen: Choice) -> None:
        """Empties and forgets the chosen slices, and empties those that this makes stale."""
        self._lake.remove(chosen)

    def amend(self, change: Callable[[State], None]) -> None:
        """Saves a change to the state that involves no slice."""
        self._lake.amend(change)

    def append(self, history: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Adds rows to a table that has no slices, such as `runs`."""
        self._commit(Output(listed={history: list(rows)}))

    def find_damage(self) -> dict[str, str]:
        """Refreshes, and also looks for each file of each table. Says by table what is wrong, and the way out."""
        return self._lake.find_damage()

    def forget_damaged(self) -> list[str]:
        """Empties the damaged slices, and those that this makes stale. Returns the names of the first."""
        return self._lake.forget_damaged()

    def tidy(self, retain_hours: int) -> upkeep.Tidied:
        """Merges small files, and deletes what has been unused for so long. No row changes."""
        return upkeep.tidy(self._lake, retain_hours)

    def create_tables(self) -> None:
        """Those that no step has written yet are made empty."""
        for name in schemas():
            self._lake.created(name)

    def locked(self) -> AbstractContextManager[object]:
        """In this block `lake` is the latest state, and nothing can be committed."""
        return self._lake.locked()

    def refresh(self) -> None:
        self._lake.refresh()

    def attempt(self, what: str | None, action: Callable[[], Result]) -> Result:
        """Does it on the latest state, and again from the start if another run came in between."""
        for _ in range(ATTEMPTS - 1):
            self.refresh()
            try:
                return action()
            except ConflictError as conflict:
                if what:
                    note(f"{what}: {conflict} Starting again.")
        self.refresh()
        return action()

    def take_lineage(self) -> tuple[dict[str, str], dict[str, int]]:
        """The fingerprints and the table versions that were committed since the last call."""
        lake = self._lake
        lineage = dict(sorted(lake.written.items())), dict(sorted(lake.versions.items()))
        lake.written, lake.versions = {}, {}
        return lineage

    def _after_load(self, state: State) -> None:
        self._policy.after_load(LakeView(self._lake.with_state(state)))

    def _plan(self, step: Step[K, F]) -> list[AnyTarget]:
        targets = step.plan(self.lake)
        if step.accepts_stale:
            return targets
        renewals = self._policy.before_reading(self.lake, _read_by(targets))
        if [made for renewal in renewals for made in self.make(renewal)]:
            targets = step.plan(self.lake)
        if stale := [name for name in _outside_inputs(targets) if self.lake.fingerprint_of(name) == STALE]:
            raise UserError(f"{min(stale)} is stale. `bitextlake status` names the command that renews it.")
        return targets

    def _commit(
        self,
        output: Output,
        is_kept: bool = False,
        works_read_only: bool = False,
        as_planned: Mapping[str, str | None] = {},
    ) -> list[AnySlice]:
        lake = self._lake
        records = self.lake.records_of([target for target, _ in output.made], is_kept, as_planned)

        def publish() -> None:
            output.publish()
            for record, (_, facts) in zip(records, output.made, strict=True):
                record.details = (facts() if callable(facts) else facts).model_dump(mode="json")

        if works_read_only and not lake.is_writable:
            publish()
        elif (changes := self._changes(output, records)) or output.removed:
            if output.files:  # First, so that a kill leaves no file that the lake does not know for its own.
                lake.amend(lambda state: state.files.note_outputs(output.files))
            lake.commit(changes, publish, output.removed)
        return [Slice(target.table, record) for record, (target, _) in zip(records, output.made, strict=True)]

    def _changes(self, output: Output, records: Sequence[SliceRecord]) -> list[Change]:
        fingerprints = {record.name: record.fingerprint for record in records}
        spared = [_spared(derived.record, source, fingerprints[source]) for derived, source in output.spared]
        slices: dict[str, list[SliceRecord]] = {}
        for record in (*records, *spared):
            slices.setdefault(record.table, []).append(record)
        files: dict[str, list[DataFile]] = {name: [] for name in slices}
        for rows in output.stored:
            files.setdefault(rows.table.schema.name, []).extend(rows.files)
        for name, listed in output.listed.items():
            files.setdefault(name, []).extend(self._lake.stage_rows(name, listed))
        for name, staged in files.items():
            if stray := {file.key for file in staged} - {(), *(record.key for record in slices.get(name, []))}:
                raise UnplannedError(f"A step gave rows of {name} for {min(stray)}, which it did not output.")
        for copy in (*output.new_facts, *(derived for derived, _ in output.spared)):
            if self.lake.fingerprint_of(copy.name) != copy.fingerprint:  # An earlier commit has brought that in.
                raise ConflictError(f"Another run changed {copy.name} at the same time.")
        changes = [Change(name, slices.get(name, []), staged) for name, staged in files.items()]
        return changes + [Change(copy.table.name, [copy.record], None) for copy in output.new_facts]


def _read_by(targets: Sequence[AnyTarget]) -> set[str]:
    return {name for target in targets for name in (*target.inputs, *target.also_reads)}


def _outside_inputs(targets: Sequence[AnyTarget]) -> set[str]:
    return {name for target in targets for name in target.inputs} - {target.name for target in targets}


def _spared(record: SliceRecord, source: str, source_fingerprint: str) -> SliceRecord:
    was = record.spared.fingerprint if record.spared else record.fingerprint
    spared = Spared(fingerprint=was, source=source, source_fingerprint=source_fingerprint)
    return record.model_copy(update={"fingerprint": STALE, "spared": spared})
