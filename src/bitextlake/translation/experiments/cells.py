"""The cells of an experiment: which training sets it has, and what each is compared with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.options import ALL, FilterOptions
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.training.options import DataOptions

SizeOf = Callable[[DataOptions], int]
"""Gives the number of pairs in a training set."""


@dataclass(frozen=True)
class Cell:
    """A row of the results. Cells with the same `system` share it, and `baseline` names another cell's.

    With `is_relative`, the table shows the difference from the baseline in place of the score. `facts` are more
    columns of `experiments`.
    """

    section: str
    label: str
    system: str
    data: DataOptions
    baseline: str
    is_relative: bool = False
    facts: dict[str, Any] = field(default_factory=dict)


def data_of(options: ExperimentOptions, direction: Direction, corpora: Sequence[str], extra: str | None) -> DataOptions:
    """A limit by score that names no corpus applies to `extra` alone."""
    limits = {}
    for name, found in options.model_dump(include=set(FilterOptions.model_fields)).items():
        if isinstance(found, dict):
            limits[name] = {key: found[key] for key in found if key in corpora}
            if extra and ALL in found:
                limits[name].setdefault(extra if len(corpora) > 1 else ALL, found[ALL])
    scorer = options.scorer if any(limits.values()) else None
    return DataOptions(
        langs=direction, corpus=list(corpora), pairs=options.which_pairs, where=options.where, scorer=scorer, **limits
    )
