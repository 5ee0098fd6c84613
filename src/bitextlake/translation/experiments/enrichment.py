"""The designs of the ACCURAT report D4.2, which add other corpora, or parts of them, to a baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.scores import choose_scorer, scores_of
from bitextlake.lake.lake import Lake
from bitextlake.scoring.tables import BucketRow
from bitextlake.translation.experiments.cells import Cell, SizeOf, data_of
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.training.mono import collection_of
from bitextlake.translation.training.options import DataOptions

BASELINE = "baseline"


def extra_corpora(lake: Lake, options: ExperimentOptions, direction: Direction) -> list[Corpus]:
    select_corpora(lake, direction.lang_pair, options.baseline)
    found = [c for c in select_corpora(lake, direction.lang_pair, options.corpus) if c.name not in options.baseline]
    if not found:
        raise UserError(f"The lake holds no {direction} corpus to add to the baseline.")
    return found


def scorer_of(lake: Lake, options: ExperimentOptions, extra: Corpus) -> str:
    """A mined corpus has several scorers, of which it was chosen by its margins."""
    is_mined = "margin" in scores_of(lake.state, extra)
    return choose_scorer(lake.state, [extra], options.scorer or ("margin" if is_mined else None))


@dataclass(frozen=True)
class _Addition:
    """One extra corpus. Its systems get the monolingual text too, and so does the cell that is their control."""

    lake: Lake
    options: ExperimentOptions
    direction: Direction
    name: str

    @property
    def mono(self) -> list[str]:
        has_own = self.options.kind == "phrase" and collection_of(self.lake.state, self.direction, self.name)
        return list(dict.fromkeys([*self.options.mono, *[self.name] * bool(has_own)]))

    @property
    def control(self) -> str:
        return f"mono/{'+'.join(self.mono)}" if self.mono else BASELINE

    def controls(self) -> Iterator[Cell]:
        data, facts = data_of(self.options, self.direction, self.options.baseline, None), {"extra": self.name}
        section = f"{', '.join(self.options.baseline)}, without the pairs of {self.name}"
        yield Cell(section, "baseline", BASELINE, data, BASELINE, facts=facts | {"kind": "baseline"})
        if self.mono:
            data, facts = data.model_copy(update={"mono": self.mono}), facts | {"kind": "language_model"}
            yield Cell(
                section, f"+ language model of {', '.join(self.mono)}", self.control, data, BASELINE, facts=facts
            )

    def data(self, **more: Any) -> DataOptions:
        data = data_of(self.options, self.direction, [*self.options.baseline, self.name], self.name)
        return data.model_copy(update={"mono": self.mono, **more})


def enrichment(lake: Lake, options: ExperimentOptions, direction: Direction, _: SizeOf) -> list[Cell]:
    """Its Table 8."""
    cells = list[Cell]()
    for corpus in extra_corpora(lake, options, direction):
        extra = _Addition(lake, options, direction, corpus.name)
        cells += extra.controls()
        for method in options.methods:
            system, facts = f"{extra.name}/{method}/all", {"extra": extra.name, "kind": "whole", "method": method}
            cells.append(Cell(f"With {extra.name}", method, system, extra.data(method=method), BASELINE, facts=facts))
    return cells


def staggered(lake: Lake, options: ExperimentOptions, direction: Direction, _: SizeOf) -> list[Cell]:
    """Its section 4.3, on the buckets that the lake holds. An interval without pairs would only repeat a cell."""
    cells = list[Cell]()
    for corpus in extra_corpora(lake, options, direction):
        extra, scorer = _Addition(lake, options, direction, corpus.name), scorer_of(lake, options, corpus)
        cells += extra.controls()
        rows = lake.state.slices[f"{corpus.slice_in('buckets')}/{scorer}"].details["rows"]
        filled = [row["low"] for row in rows if row["kind"] == "interval" and row["pairs"]]
        for method in options.methods:
            for row in (row for row in rows if row["low"] in filled):
                low, high, is_open = row["low"], row["high"], row["kind"] == "cumulative" or row["low"] == filled[0]
                limits = {"min_score": {extra.name: low}, "max_score": {} if is_open else {extra.name: high}}
                facts = {name: row[name] for name in ("kind", "low", "high")}
                cells.append(
                    Cell(
                        section=f"With {extra.name} by {scorer}, {row['kind']}, {method}",
                        label=BucketRow(**row).label(row is rows[0]),
                        system=f"{extra.name}/{method}/{f'from-{low}' if is_open else f'{low}-{high}'}",
                        data=extra.data(method=method, scorer=scorer, **limits),
                        baseline=extra.control,
                        facts=facts | {"extra": extra.name, "method": method, "scorer": scorer},
                    )
                )
    return cells
