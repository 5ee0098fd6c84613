"""Designs: which training sets an experiment has, and what each is compared with."""

from collections.abc import Callable
from dataclasses import dataclass

from bitextlake.errors import UserError
from bitextlake.experiments.options import ExperimentOptions
from bitextlake.export.options import ALL, FilterOptions
from bitextlake.lake.corpora import all_corpora, select_corpora
from bitextlake.lake.lake import Lake
from bitextlake.languages import Direction
from bitextlake.progress import note
from bitextlake.training.options import DataOptions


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


Design = Callable[[Lake, ExperimentOptions, Direction, Callable[[DataOptions], int]], list[Cell]]
"""Its last argument gives the number of pairs in a training set."""


def compare(
    lake: Lake, options: ExperimentOptions, direction: Direction, size_of: Callable[[DataOptions], int]
) -> list[Cell]:
    """Section 5.2 of van Noord et al. As there, a corpus may lack some of the language pairs."""
    named = list(dict.fromkeys([*options.corpus, *filter(None, [options.reference])]))
    select_corpora(lake, direction.lang_pair if len(options.langs) == 1 else None, named)
    select_corpora(lake, direction.lang_pair, [options.reference] if options.reference else [])
    held = [corpus.name for corpus in all_corpora(lake) if corpus.lang_pair == direction.lang_pair]
    names = [name for name in named if name in held] if options.corpus else held
    if not names:
        raise UserError(f"None of the corpora has {direction}.")
    data = {name: _data(options, direction, name) for name in names}
    sizes = {name: size_of(data[name]) for name in names}
    reference = options.reference or min(names, key=sizes.__getitem__)
    names.sort(key=lambda name: name != reference)
    baseline, section = f"{reference}/full", f"Equal in size to {reference}"
    cells = [Cell("Full size", name, f"{name}/full", data[name], baseline) for name in names]
    for name in names if len(names) > 1 else []:
        if sizes[name] < sizes[reference]:
            note(f"{name} ({direction}) is smaller than {reference}, so it has no subset of that size.")
        elif sizes[name] == sizes[reference]:
            cells.append(Cell(section, name, f"{name}/full", data[name], baseline, name != reference))
        else:
            subset = data[name].model_copy(update={"sample": sizes[reference]})
            cells.append(Cell(section, name, f"{name}/equal", subset, baseline, True))
    return cells


def _data(options: ExperimentOptions, direction: Direction, corpus: str) -> DataOptions:
    filters = options.model_dump(include=set(FilterOptions.model_fields))
    limits = {name: value for name, value in filters.items() if isinstance(value, dict)}
    limits = {name: {key: found[key] for key in found if key in (ALL, corpus)} for name, found in limits.items()}
    scorer = options.scorer if any(limits.values()) else None
    return DataOptions(
        langs=direction, corpus=[corpus], pairs=options.pairs, where=options.where, scorer=scorer, **limits
    )


DESIGNS: dict[str, Design] = {"compare": compare}
