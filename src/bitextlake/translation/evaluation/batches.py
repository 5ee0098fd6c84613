"""Small slices that the driver makes one after another, committed many at a time."""

import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from bitextlake.base.progress import working
from bitextlake.corpus.testsets import Test
from bitextlake.lake import AnyTarget, Facts, Inputs, LakeView, Output, Step
from bitextlake.translation.evaluation.systems import Lineup
from bitextlake.translation.tables import TranslationKey

_MOST_SECONDS = 120
_MOST_ROWS = 300_000


class Result(NamedTuple):
    target: AnyTarget
    facts: Facts
    rows: Sequence[Mapping[str, Any]]
    is_costly: bool = False
    """Then it is committed at once."""


def in_batches(results: Iterable[Result]) -> Iterator[Output]:
    output, rows, since = Output(), 0, time.monotonic()
    for result in results:
        output.add(result.target, result.facts, result.rows)
        rows += len(result.rows)
        if result.is_costly or rows > _MOST_ROWS or time.monotonic() - since > _MOST_SECONDS:
            yield output
            output, rows, since = Output(), 0, time.monotonic()
    yield output


class LineupStep(Step[Any, Any]):
    """A step with targets for each system of a lineup. Only one test set's texts are in memory at a time."""

    def __init__(self, lineup: Lineup) -> None:
        self._lineup = lineup

    @abstractmethod
    def _targets(self, lake: LakeView, test: Test, key: TranslationKey) -> Iterable[AnyTarget]: ...

    @abstractmethod
    def _results(self, inputs: Inputs, test: Test, due: list[AnyTarget]) -> Iterable[Result]: ...

    def plan(self, lake: LakeView) -> list[AnyTarget]:
        keys = ((test, TranslationKey(*test.key, name)) for test, systems in self._lineup.items() for name in systems)
        return [target for test, key in keys for target in self._targets(lake, test, key)]

    def compute(self, due: list[AnyTarget], inputs: Inputs) -> Iterator[Output]:
        def results() -> Iterator[Result]:
            tests = {test.key: test for test in self._lineup}
            for key, targets in groupby(due, lambda target: target.key.test):
                with working(str(tests[key])):
                    yield from self._results(inputs, tests[key], list(targets))

        return in_batches(results())
