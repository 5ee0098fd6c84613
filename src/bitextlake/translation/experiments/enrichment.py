"""The designs of the ACCURAT report D4.2, which add other corpora, or parts of them, to a baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.scores import choose_scorer, scores_of
from bitextlake.lake.view import LakeView
from bitextlake.scoring.tables import BUCKETS, COLLECTIONS
from bitextlake.translation.experiments.cells import Cell, SizeOf, data_of
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.tables import Addition
from bitextlake.translation.training.options import DataOptions

BASELINE = "baseline"


def extra_corpora(lake: LakeView, options: ExperimentOptions, direction: Direction) -> list[Corpus]:
    select_corpora(lake, direction.lang_pair, options.baseline)
    extras = [c for c in select_corpora(lake, direction.lang_pair, options.corpus) if c.name not in options.baseline]
    if not extras:
        raise UserError(f"The lake holds no {direction} corpus to add to the baseline.")
    return extras


def scorer_of(lake: LakeView, options: ExperimentOptions, extra: Corpus) -> str:
    """A mined corpus has several scorers, of which it was chosen by its margins."""
    is_mined = "margin" in scores_of(lake, extra)
    return choose_scorer(lake, [extra], options.scorer or ("margin" if is_mined else None))


@dataclass(frozen=True)
class _Extra:
    """One extra corpus. Its systems get the monolingual text too, and so does the cell that is their control."""

    lake: LakeView
    options: ExperimentOptions
    direction: Direction
    name: str

    @property
    def mono(self) -> list[str]:
        is_mined = self.lake.current(COLLECTIONS, (self.direction.lang_pair, self.name))
        own = [self.name] if is_mined and self.options.kind == "phrase" else []
        return list(dict.fromkeys([*self.options.mono, *own]))

    @property
    def control(self) -> str:
        return f"mono/{'+'.join(self.mono)}" if self.mono else BASELINE

    def controls(self) -> Iterator[Cell]:
        data = data_of(self.options, self.direction, self.options.baseline, None)
        section = f"{', '.join(self.options.baseline)}, without the pairs of {self.name}"
        yield Cell(section, "baseline", BASELINE, data, BASELINE, adds=Addition(extra=self.name, kind="baseline"))
        if self.mono:
            data, adds = data.model_copy(update={"mono": self.mono}), Addition(extra=self.name, kind="language_model")
            yield Cell(section, f"+ language model of {', '.join(self.mono)}", self.control, data, BASELINE, adds=adds)

    def data(self, **more: Any) -> DataOptions:
        data = data_of(self.options, self.direction, [*self.options.baseline, self.name], self.name)
        return data.model_copy(update={"mono": self.mono, **more})


def enrichment(lake: LakeView, options: ExperimentOptions, direction: Direction, _: SizeOf) -> list[Cell]:
    """Its Table 8."""
    cells = list[Cell]()
    for corpus in extra_corpora(lake, options, direction):
        extra = _Extra(lake, options, direction, corpus.name)
        cells += extra.controls()
        for method in options.methods:
            system, adds = f"{extra.name}/{method}/all", Addition(extra=extra.name, kind="whole", method=method)
            cells.append(Cell(f"With {extra.name}", method, system, extra.data(method=method), BASELINE, adds=adds))
    return cells


def staggered(lake: LakeView, options: ExperimentOptions, direction: Direction, _: SizeOf) -> list[Cell]:
    """Its section 4.3, on the buckets that the lake holds. An interval without pairs would only repeat a cell."""
    cells = list[Cell]()
    for corpus in extra_corpora(lake, options, direction):
        extra, scorer = _Extra(lake, options, direction, corpus.name), scorer_of(lake, options, corpus)
        cells += extra.controls()
        rows = lake.one(BUCKETS, (*corpus.key, scorer)).facts.rows
        filled = [row.low for row in rows if row.kind == "interval" and row.pairs]
        for method, row in product(options.methods, [row for row in rows if row.low in filled]):
            low, high, is_open = row.low, row.high, row.kind == "cumulative" or row.low == filled[0]
            limits = {"min_score": {extra.name: low}, "max_score": {} if is_open else {extra.name: high}}
            cells.append(
                Cell(
                    section=f"With {extra.name} by {scorer}, {row.kind}, {method}",
                    label=row.label(row is rows[0]),
                    system=f"{extra.name}/{method}/{f'from-{low}' if is_open else f'{low}-{high}'}",
                    data=extra.data(method=method, scorer=scorer, **limits),
                    baseline=extra.control,
                    adds=Addition(extra=extra.name, kind=row.kind, method=method, scorer=scorer, low=low, high=high),
                )
            )
    return cells
