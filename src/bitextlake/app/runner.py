"""TRANSITION: what jobs that are not ported yet call. Delete this file, and let `Command` make the lake's `Runner`."""

from typing import Any

from bitextlake.corpus.policy import corpora_among
from bitextlake.corpus.tables import PAIRS
from bitextlake.corpus.verdicts import RenewVerdicts
from bitextlake.lake.runner import Runner


class TransitionRunner(Runner):
    run: Any

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.store.runner = self

    def touch(self, keys: Any) -> None:
        self.planned.update(map(PAIRS.at, keys))

    def settle(self, corpora: Any = None) -> None:
        self.make(RenewVerdicts(corpora_among(self.lake, self.planned) if corpora is None else corpora))
