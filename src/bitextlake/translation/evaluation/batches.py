"""Small slices that the driver makes one after another, committed many at a time."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from bitextlake.base.progress import working
from bitextlake.corpus.testsets import Test
from bitextlake.lake.slices import AnyTarget, Facts
from bitextlake.lake.step import Output

_MOST_SECONDS = 120
_MOST_ROWS = 300_000


class Result(NamedTuple):
    target: AnyTarget
    facts: Facts
    rows: Sequence[Mapping[str, Any]]
    is_costly: bool = False
    """Then it is committed at once."""


def by_test(
    tests: Iterable[Test], due: Sequence[AnyTarget], results_of: Callable[[Test, list[AnyTarget]], Iterable[Result]]
) -> Iterator[Result]:
    """Only one test set's texts are in memory at a time."""
    by_key = {test.key: test for test in tests}
    for key, targets in groupby(due, lambda target: target.key.test):
        with working(str(by_key[key])):
            yield from results_of(by_key[key], list(targets))
        by_key[key].forget_texts()


def in_batches(results: Iterable[Result]) -> Iterator[Output]:
    output, rows, since = Output(), 0, time.monotonic()
    for result in results:
        output.add(result.target, result.facts, result.rows)
        rows += len(result.rows)
        if result.is_costly or rows > _MOST_ROWS or time.monotonic() - since > _MOST_SECONDS:
            yield output
            output, rows, since = Output(), 0, time.monotonic()
    yield output
