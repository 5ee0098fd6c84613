"""Corpora that a `curate` or a pipeline has begun on, and that are still owed a check, a dedup or scores."""

from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS, SCORES
from bitextlake.lake import Slice, Table
from bitextlake.lake.state import OwedStep, State, Unfinished


@dataclass(frozen=True)
class CurationStep:
    """What a job does to each corpus that it `covers`: it makes a slice of `table`."""

    covers: Callable[[CorpusKey], bool]
    command: Callable[[CorpusKey], str]
    """The command that does it to one corpus."""
    table: Table[Any, Any]
    made: Callable[[Any], bool]
    """Whether a slice's facts show that it was made with this step's options."""
    rest_of_key: tuple[str, ...] = ()

    def result(self, key: CorpusKey) -> str:
        return self.table.at((*key, *self.rest_of_key))

    def current(self, state: State, key: CorpusKey) -> Slice[Any, Any] | None:
        record = state.slices.get(self.result(key))
        return Slice(self.table, record) if record and not record.stale else None

    def is_done(self, state: State, key: CorpusKey) -> bool:
        return bool((result := self.current(state, key)) and self.made(result.facts))


@dataclass(frozen=True)
class Underway:
    """The steps of the running job, and of those that its command runs after it."""

    command: str | None = None
    """The line that runs them all. It is None for a job that is a command of its own, which marks nothing."""
    now: Sequence[CurationStep] = ()
    later: Sequence[CurationStep] = ()

    def before_job(self, state: State) -> None:
        """A step that checks, deduplicates or scores a corpus first marks it, for itself and the steps after it."""
        for key in _corpora(state) if self.command and self.now else []:
            if _covering(self.now, key):
                self.mark(state, key, [*self.now, *self.later])

    def after_job(self, state: State, touched: Collection[CorpusKey]) -> None:
        """Its steps count as done, with whatever options. `touched` also has the corpora that it found unchanged."""
        for key in _corpora(state) if self.command or state.unfinished else []:
            if unfinished := state.unfinished.pop(PAIRS.at(key), None):
                done = {step.result(key) for step in _covering(self.now, key) if step.current(state, key)}
                if left := [step for step in unfinished.steps if step.result not in done]:
                    state.unfinished[PAIRS.at(key)] = Unfinished(command=unfinished.command, steps=left)
            if key in touched:
                self.mark(state, key, self.later)

    def mark(self, state: State, key: CorpusKey, steps: Sequence[CurationStep]) -> None:
        """Records that the corpus is owed those steps, from the first that is not done.

        Others that it is owed stay. Only steps that both check and deduplicate it take their place, which is how a
        `curate` gives up on a pipeline's scores that failed.
        """
        if not self.command:
            return
        name, steps = PAIRS.at(key), _covering(steps, key)
        due = dropwhile(lambda step: step.is_done(state, key), steps)
        owed = [OwedStep(result=step.result(key), command=step.command(key)) for step in due]
        if {FAILURES.name, DUPLICATES.name} <= {step.table.name for step in steps}:
            state.unfinished.pop(name, None)
        if owed:
            earlier = state.unfinished[name].steps if name in state.unfinished else []
            others = [step for step in earlier if step.result not in {step.result for step in owed}]
            state.unfinished[name] = Unfinished(command=self.command, steps=others + owed)


underway: ContextVar[Underway] = ContextVar("underway", default=Underway())  # noqa: B039


def owed_steps(state: State, corpus: Corpus) -> list[OwedStep]:
    """Those that should have come before the running job. So a pipeline may export between two of its steps."""
    if not (unfinished := state.unfinished.get(PAIRS.at(key := corpus.key))):
        return []
    owed, results = list(unfinished.steps), [step.result for step in unfinished.steps]
    for result in reversed([step.result(key) for step in _covering(underway.get().later, key)]):
        if result in results:
            last = len(results) - 1 - results[::-1].index(result)
            del owed[last], results[last]
    own = {step.result(key) for step in _covering(underway.get().now, key)}
    return owed[: min((place for place, result in enumerate(results) if result in own), default=None)]


def unfinished_message(state: State, corpus: Corpus) -> str | None:
    if not (owed := owed_steps(state, corpus)):
        return None
    command = state.unfinished[PAIRS.at(corpus.key)].command
    by_hand = " and ".join(f"`{step.command}`" for step in owed)
    return f"`{command}` has not finished with {corpus}. Run it again, or run {by_hand}."


def refuse_unfinished(state: State, corpora: Sequence[Corpus], before_scores: bool = False) -> None:
    """`before_scores` is for a job that scoring may need, and that so cannot wait for scores or what follows them."""
    for corpus in corpora:
        owed = owed_steps(state, corpus)
        if owed and not (before_scores and owed[0].result.startswith(SCORES.under(*corpus.key))):
            raise UserError(unfinished_message(state, corpus))


def _corpora(state: State) -> list[CorpusKey]:
    return [CorpusKey(*pairs.key) for pairs in state.members(PAIRS.under())]


def _covering(steps: Sequence[CurationStep], key: CorpusKey) -> list[CurationStep]:
    return [step for step in steps if step.covers(key)]
