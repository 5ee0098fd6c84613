"""What the runner does about corpora, for every step."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.files.moves import follow_move
from bitextlake.corpus.tables import CORPUS_STATS, FAILURES, PAIRS, VERDICTS
from bitextlake.corpus.unfinished import underway
from bitextlake.corpus.verdicts import RenewVerdicts, refuse_stale
from bitextlake.lake import LakeView, Step
from bitextlake.lake.runner import Policy
from bitextlake.lake.state import SliceRecord, State


class CorpusPolicy(Policy):
    def __init__(self) -> None:
        self._inputs: set[str] = set()
        self._landing_folders: set[str] = set()

    def note_inputs(self, paths: Collection[str], are_landing_folders: bool = False) -> None:
        """The lake records them with its next commit, and from then on never overwrites them."""
        self._inputs.update(paths)
        if are_landing_folders:
            self._landing_folders.update(paths)

    def after_load(self, lake: LakeView) -> None:
        follow_move(lake)
        state = lake.state
        state.unfinished = {name: marks for name, marks in state.unfinished.items() if name in state.slices}

    def before_reading(self, lake: LakeView, names: Collection[str]) -> Iterable[Step[Any, Any]]:
        corpora = corpora_among(lake, names)
        # Duplicates and scores may come after the failures are read.
        refuse_stale(lake, [corpus for corpus in corpora if FAILURES.at(corpus.key) in names], but=["dedup", "score"])
        refuse_stale(lake, [corpus for corpus in corpora if VERDICTS.at(corpus.key) in names])
        derived = (VERDICTS, CORPUS_STATS)
        return [
            RenewVerdicts([corpus for corpus in corpora if any(table.at(corpus.key) in names for table in derived)])
        ]

    def before_commit(self, state: State, slices: Sequence[SliceRecord]) -> None:
        """New pairs and their mark are saved as one, so that no kill can come between them."""
        files, steps = state.files, underway.get()
        files.inputs = sorted({*files.inputs, *self._inputs})
        files.landing_folders = sorted({*files.landing_folders, *self._landing_folders})
        for record in slices:
            if record.table == PAIRS.name:
                steps.mark(state, CorpusKey(*record.key), steps.later)


def corpora_among(lake: LakeView, names: Collection[str]) -> list[Corpus]:
    """Those that one of the named slices belongs to."""
    keys = {tuple(name.split("/")[1:3]) for name in names}
    return [Corpus.of(pairs) for key in sorted(keys) if (pairs := lake.get(PAIRS, key))]
