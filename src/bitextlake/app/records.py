"""What the runner notes in a lake's state for every job: the files that it reads, and the steps that must follow it."""

from collections.abc import Callable, Collection, Sequence

from bitextlake.app.job import Job
from bitextlake.app.position import input_paths, position
from bitextlake.base.keys import Key
from bitextlake.corpus.unfinished import forget_removed, mark, tick_off
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord, State


class Records:
    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._inputs: set[str] = set()
        self._landing_folders: set[str] = set()
        lake.before_commit = self._with_commit

    def before_job(self, job: Job) -> None:
        """A step that checks, deduplicates or scores a corpus first marks it, for itself and the steps after it."""
        self._inputs.update(paths := input_paths(job))
        if getattr(job, "sync", False):
            self._landing_folders.update(paths)
        here = position()

        def mark_covered(state: State) -> None:
            for made in state.of_table("pairs"):
                if here.command and (steps := here.steps_now(made.key)):
                    mark(state, made.key, here.command, [*steps, *here.steps_later(made.key)])

        self._change_marks(mark_covered)

    def after_job(self, touched: Collection[Key]) -> None:
        """`touched` also has the corpora that an ingest found unchanged, and so did not commit."""
        here = position()

        def renew(state: State) -> None:
            forget_removed(state)
            for made in state.of_table("pairs"):
                if made.name in state.unfinished:
                    tick_off(state, made.key, here.steps_now(made.key))
                if here.command and made.key in touched:
                    mark(state, made.key, here.command, here.steps_later(made.key))

        self._change_marks(renew)

    def _with_commit(self, state: State, slices: Sequence[SliceRecord]) -> None:
        """New pairs and their mark are saved as one, so that no kill can come between them."""
        files, here = state.files, position()
        files.root = self._lake.root.path
        files.inputs = sorted({*files.inputs, *self._inputs})
        files.landing_folders = sorted({*files.landing_folders, *self._landing_folders})
        for made in slices:
            if here.command and made.table == "pairs":
                mark(state, made.key, here.command, here.steps_later(made.key))

    def _change_marks(self, change: Callable[[State], None]) -> None:
        """Tries the change on a copy first, since most jobs leave the marks as they are and need not take the lock."""
        state = self._lake.state
        marks = {name: found.model_copy(deep=True) for name, found in state.unfinished.items()}
        change(trial := state.model_copy(update={"unfinished": marks}))
        if trial.unfinished != state.unfinished and self._lake.is_writable:
            self._lake.amend(change)
