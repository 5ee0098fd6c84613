"""The design of van Noord et al., which compares corpora by what each teaches alone."""

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note
from bitextlake.corpus.corpora import all_corpora, select_corpora
from bitextlake.lake.view import LakeView
from bitextlake.translation.experiments.cells import Cell, SizeOf, data_of
from bitextlake.translation.experiments.options import ExperimentOptions


def compare(lake: LakeView, options: ExperimentOptions, direction: Direction, size_of: SizeOf) -> list[Cell]:
    """Its section 5.2. As there, a corpus may lack some of the language pairs."""
    named = list(dict.fromkeys([*options.corpus, *filter(None, [options.reference])]))
    select_corpora(lake, direction.lang_pair if len(options.langs) == 1 else None, named)
    select_corpora(lake, direction.lang_pair, [options.reference] if options.reference else [])
    held = [corpus.name for corpus in all_corpora(lake, direction.lang_pair)]
    names = [name for name in named if name in held] if options.corpus else held
    if not names:
        raise UserError(f"None of the corpora has {direction}.")
    data = {name: data_of(options, direction, [name], name).model_copy(update={"mono": options.mono}) for name in names}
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
