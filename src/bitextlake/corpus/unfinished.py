"""Corpora that a `curate` or a pipeline has begun on, and that are still owed a check, a dedup or scores."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import Corpus
from bitextlake.lake.state import OwedStep, State, Unfinished, slice_name


@dataclass(frozen=True)
class CurationStep:
    """What a job does to one corpus. A current slice whose details include `details` shows that it has been done."""

    result: str
    command: str
    details: Mapping[str, Any]

    def is_done(self, state: State) -> bool:
        made = state.slices.get(self.result)
        return bool(made and not made.stale and all(made.details.get(k) == v for k, v in self.details.items()))


@dataclass(frozen=True)
class Underway:
    """The steps, for a corpus's key, of the running job and of those that its command runs after it."""

    now: Callable[[Key], Sequence[CurationStep]] = lambda key: ()
    later: Callable[[Key], Sequence[CurationStep]] = lambda key: ()


underway: ContextVar[Underway] = ContextVar("underway", default=Underway())  # noqa: B039


def mark(state: State, key: Key, command: str, steps: Sequence[CurationStep]) -> None:
    """Records that the corpus is owed those steps, from the first that is not done.

    Others that it is owed stay. Only steps that both check and deduplicate it take their place, which is how a
    `curate` without `--scorer` gives up on scores that failed.
    """
    name, due = slice_name("pairs", key), dropwhile(lambda step: step.is_done(state), steps)
    owed = [OwedStep(result=step.result, command=step.command) for step in due]
    if {slice_name(table, key) for table in ("failures", "duplicates")} <= {step.result for step in steps}:
        state.unfinished.pop(name, None)
    if owed:
        earlier = state.unfinished[name].steps if name in state.unfinished else []
        others = [step for step in earlier if step.result not in {step.result for step in owed}]
        state.unfinished[name] = Unfinished(command=command, steps=others + owed)


def tick_off(state: State, key: Key, steps: Sequence[CurationStep]) -> None:
    """Records that those steps have run, with whatever options."""
    name = slice_name("pairs", key)
    if name in state.unfinished:
        done = {step.result for step in steps if (made := state.slices.get(step.result)) and not made.stale}
        found = state.unfinished[name]
        found.steps = [step for step in found.steps if step.result not in done]
        if not found.steps:
            del state.unfinished[name]


def forget_removed(state: State) -> None:
    state.unfinished = {name: found for name, found in state.unfinished.items() if name in state.slices}


def owed_steps(state: State, corpus: Corpus) -> list[OwedStep]:
    """Those that should have come before the running job. So a pipeline may export between two of its steps."""
    found = state.unfinished.get(corpus.slice_in("pairs"))
    if not found:
        return []
    owed, results = list(found.steps), [step.result for step in found.steps]
    for step in reversed(underway.get().later(corpus.key)):
        if step.result in results:
            last = len(results) - 1 - results[::-1].index(step.result)
            del owed[last], results[last]
    own = [results.index(step.result) for step in underway.get().now(corpus.key) if step.result in results]
    return owed[: min(own, default=None)]


def unfinished_message(state: State, corpus: Corpus) -> str | None:
    if not (owed := owed_steps(state, corpus)):
        return None
    command = state.unfinished[corpus.slice_in("pairs")].command
    by_hand = " and ".join(f"`{step.command}`" for step in owed)
    return f"`{command}` has not finished with {corpus}. Run it again, or run {by_hand}."


def refuse_unfinished(state: State, corpora: Sequence[Corpus], before_scores: bool = False) -> None:
    """`before_scores` is for a job that scoring may need, and that so cannot wait for scores or what follows them."""
    for corpus in corpora:
        owed = owed_steps(state, corpus)
        if owed and not (before_scores and owed[0].result.startswith("scores/")):
            raise UserError(unfinished_message(state, corpus))
