"""Cuts a stream of items into lists."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def gathered(items: Iterable[Item], size_of: Callable[[Item], int], size: int) -> Iterator[list[Item]]:
    """Consecutive items in lists, each of which ends as soon as it reaches that size."""
    held, total = [], 0
    for item in items:
        held.append(item)
        if (total := total + size_of(item)) >= size:
            yield held
            held, total = [], 0
    if held:
        yield held
