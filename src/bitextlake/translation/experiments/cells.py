"""The cells of an experiment: which training sets it has, and what each is compared with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.options import ALL, FilterOptions
from bitextlake.corpus.testsets import Test
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.tables import Addition, SystemKey
from bitextlake.translation.training.options import DataOptions

SizeOf = Callable[[DataOptions], int]
"""Gives the number of pairs in a training set."""


@dataclass(frozen=True)
class Cell:
    """A row of the results. Cells with the same `system` share it, and `baseline` names another cell's.

    With `is_relative`, the table shows the difference from the baseline in place of the score.
    """

    section: str
    label: str
    system: str
    data: DataOptions
    baseline: str
    is_relative: bool = False
    adds: Addition = field(default_factory=Addition)


@dataclass
class Layout:
    """The cells of one direction. `seeds` and `held_out_scores` are by a cell's `system`."""

    title: str
    test: Test
    cells: list[Cell]
    seeds: dict[str, int]
    held_out_scores: dict[str, float] = field(default_factory=dict)
    winners: list[Cell] = field(default_factory=list)

    def systems(self, cell: str) -> list[str]:
        """Their names in the lake, one for each seed."""
        return [f"{self.title}/{cell}", *(f"{self.title}/{cell}/{n}" for n in range(2, self.seeds[cell] + 1))]

    def first_system(self, cell: str) -> SystemKey:
        return SystemKey(self.test.key.lang_pair, self.systems(cell)[0], self.test.key.direction)

    @property
    def names(self) -> list[str]:
        return [name for cell in self.seeds for name in self.systems(cell)]


def data_of(options: ExperimentOptions, direction: Direction, corpora: Sequence[str], extra: str | None) -> DataOptions:
    """A limit by score that names no corpus applies to `extra` alone."""
    limits = {}
    for name, limit in options.model_dump(include=set(FilterOptions.model_fields)).items():
        if isinstance(limit, dict):
            limits[name] = {key: limit[key] for key in limit if key in corpora}
            if extra and ALL in limit:
                limits[name].setdefault(extra if len(corpora) > 1 else ALL, limit[ALL])
    scorer = options.scorer if any(limits.values()) else None
    return DataOptions(
        langs=direction, corpus=list(corpora), pairs=options.which_pairs, where=options.where, scorer=scorer, **limits
    )
