"""Keeps the state in the lake, so that no run overwrites another's and no one file is needed to read it.

Each save creates the next numbered file in `state/`, which only one run can do. That is the moment of a commit.
`state.json` is a second copy of the latest generation, written once the tables have caught up with it.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.schema import FORMAT, check_format, schemas
from bitextlake.engine.storage.location import Location, Stat
from bitextlake.lake.migrations import migrate_json
from bitextlake.lake.state import State

KEPT_GENERATIONS = 10

_GENERATION = re.compile(r"(\d{12})\.json")


@dataclass(frozen=True)
class Loaded:
    state: State
    is_complete: bool
    """Whether nothing is left to do: the journal is applied, and state.json is up to date."""
    warning: str | None = None


class StateStore:
    def __init__(self, private: Location) -> None:
        self._root = private.parent
        self._copy = private / "state.json"
        self._folder = private / "state"
        self._last_copy: tuple[Stat | None, State] | None = None

    def exists(self) -> bool:
        return self._copy.exists() or bool(self._generations())

    def latest_generation(self) -> int:
        return max(self._generations(), default=0)

    def load(self) -> Loaded:
        """The newest state that can be read. The caller must still hold it against the tables."""
        while True:
            generations = self._generations()
            latest, copy = max(generations, default=0), self._read_copy()
            if copy and copy.generation >= latest:
                return Loaded(copy, is_complete=not copy.journal)
            if state := self._read(self._file(latest)) if latest else None:
                warning = f"{self._copy} is damaged or missing. {self._file(latest)} has the same content."
                return Loaded(state, is_complete=False, warning=None if copy else warning)
            if not latest and not self._copy.exists():
                self._refuse_strange_folder()
                return Loaded(State(), is_complete=True)
            # Otherwise other runs have moved on meanwhile, and nothing need be damaged.
            if self.latest_generation() == latest:
                return self._earlier(generations, copy)

    def save(self, state: State) -> None:
        """Makes it the next generation. Raises ConflictError if another run has saved one since it was loaded."""
        state.generation += 1
        is_created = self._file(state.generation).create_if_absent(state.model_dump_json().encode())
        generations = self._generations()
        oldest_kept = max(generations, default=0) - KEPT_GENERATIONS + 1
        for old in generations:
            if old < oldest_kept:
                self._file(old).delete()
        # After a very long stall, the number may have been free only because it was cleaned up.
        if not is_created or state.generation < oldest_kept:
            raise ConflictError("Another run took over the lake's lock while this one stood still.")

    def mark_complete(self, state: State) -> None:
        """A stalled run may do this late. That does no harm, since a newer generation wins."""
        self._copy.write_bytes(state.model_dump_json().encode())
        self._last_copy = self._copy.stat(), state.fork()

    def _read_copy(self) -> State | None:
        """A large state takes long to parse, so that is done only if the file has changed."""
        stat = self._copy.stat()
        if self._last_copy and self._last_copy[0] == stat:
            return self._last_copy[1].fork()
        state = self._read(self._copy)
        self._last_copy = (stat, state.fork()) if state and state.format == FORMAT else None
        return state

    def _earlier(self, generations: list[int], copy: State | None) -> Loaded:
        latest = max(generations, default=0)
        kept = (self._read(self._file(number)) for number in generations if number > latest - KEPT_GENERATIONS)
        state = max(filter(None, [copy, *kept]), key=lambda state: state.generation, default=None)
        if not state:
            raise UserError(
                f"{self._copy} is damaged, and there is no earlier generation to go back to. "
                f"Restore {self._copy.parent} from a copy of the lake."
            )
        warning = f"The lake's latest state is damaged. Going back from generation {latest} to {state.generation}."
        state.generation = latest
        return Loaded(state, is_complete=False, warning=warning)

    def _refuse_strange_folder(self) -> None:
        if (found := self._root.stat()) and not found.is_folder:
            raise UserError(f"{self._root} is a file. A lake is a folder.")
        taken = [child.name for child in self._root.children() if child.name in schemas() and child.children()]
        if taken and not self.exists():  # The second look is for a run that has just made the lake.
            private = self._copy.parent.name
            raise UserError(
                f"{self._root} holds {taken[0]}/ but no {private}/{self._copy.name}. "
                f"If it is a copy of a lake, copy {private}/ too. Otherwise choose another --lake."
            )

    def _generations(self) -> list[int]:
        return [int(found[1]) for file in self._folder.children() if (found := _GENERATION.fullmatch(file.name))]

    def _file(self, generation: int) -> Location:
        return self._folder / f"{generation:012d}.json"

    def _read(self, file: Location) -> State | None:
        """None if it is missing or damaged."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            text = file.read_bytes()
            if not text.startswith(b'{"format":%d,' % FORMAT):
                content = json.loads(text)
                check_format(content["format"], self._root)
                text = json.dumps(migrate_json(content)).encode()
            state = State.model_validate_json(text)
            return state if "slices" in state.model_fields_set else None
        return None
