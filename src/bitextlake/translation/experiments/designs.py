"""The designs of an experiment: which training sets each has, and what each of those is compared with."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.options import ALL, FilterOptions
from bitextlake.corpus.corpora import Corpus, all_corpora, select_corpora
from bitextlake.corpus.scores import choose_scorer, scores_of
from bitextlake.lake import LakeView
from bitextlake.scoring.tables import BUCKETS, COLLECTIONS
from bitextlake.translation.experiments.cells import BASELINE, Cell
from bitextlake.translation.experiments.options import ExperimentOptions
from bitextlake.translation.tables import Addition
from bitextlake.translation.training.options import DataOptions


@dataclass(frozen=True)
class Designs:
    """Each value of --design names a method, which gives its cells for one direction."""

    lake: LakeView
    options: ExperimentOptions
    direction: Direction
    size_of: Callable[[DataOptions], int]
    """Gives the number of pairs in a training set."""

    def compare(self) -> Iterator[Cell]:
        """Van Noord et al., section 5.2: what each corpus teaches alone. A corpus may lack some language pairs."""
        lake, options, direction = self.lake, self.options, self.direction
        named = list(dict.fromkeys([*options.corpus, *filter(None, [options.reference])]))
        select_corpora(lake, direction.lang_pair if len(options.langs) == 1 else None, named)
        select_corpora(lake, direction.lang_pair, [options.reference] if options.reference else [])
        held = [corpus.name for corpus in all_corpora(lake, direction.lang_pair)]
        names = [name for name in named if name in held] if options.corpus else held
        if not names:
            raise UserError(f"None of the corpora has {direction}.")
        data = {name: self._data(name, mono=options.mono) for name in names}
        sizes = {name: self.size_of(data[name]) for name in names}
        reference = options.reference or min(names, key=sizes.__getitem__)
        names.sort(key=lambda name: name != reference)
        baseline, section = f"{reference}/full", f"Equal in size to {reference}"
        yield from (Cell("Full size", name, f"{name}/full", data[name], baseline) for name in names)
        for name in names if len(names) > 1 else []:
            if sizes[name] < sizes[reference]:
                note(f"{name} ({direction}) is smaller than {reference}, so it has no subset of that size.")
            elif sizes[name] == sizes[reference]:
                yield Cell(section, name, f"{name}/full", data[name], baseline, is_relative=name != reference)
            else:
                subset = data[name].model_copy(update={"sample": sizes[reference]})
                yield Cell(section, name, f"{name}/equal", subset, baseline, is_relative=True)

    def enrichment(self) -> Iterator[Cell]:
        """Table 8 of the ACCURAT report D4.2: a baseline with each other corpus."""
        for extra in (corpus.name for corpus in self.extra_corpora()):
            yield from (controls := self._controls(extra))
            for method in self.options.methods:
                data = self._data(extra, mono=controls[-1].data.mono, method=method)
                adds = Addition(extra=extra, kind="whole", method=method)
                yield Cell(f"With {extra}", method, f"{extra}/{method}/all", data, BASELINE, adds=adds)

    def staggered(self) -> Iterator[Cell]:
        """Its section 4.3, on the buckets that the lake holds. An interval without pairs would only repeat a cell."""
        for corpus in self.extra_corpora():
            extra, scorer = corpus.name, self.scorer_of(corpus)
            yield from (controls := self._controls(extra))
            control, rows = controls[-1], self.lake.one(BUCKETS, (*corpus.key, scorer)).facts.rows
            filled = [row.low for row in rows if row.kind == "interval" and row.pairs]
            for method, row in product(self.options.methods, [row for row in rows if row.low in filled]):
                low, high, is_open = row.low, row.high, row.kind == "cumulative" or row.low == filled[0]
                limits = {"min_score": {extra: low}, "max_score": {} if is_open else {extra: high}}
                yield Cell(
                    section=f"With {extra} by {scorer}, {row.kind}, {method}",
                    label=row.label(row is rows[0]),
                    system=f"{extra}/{method}/{f'from-{low}' if is_open else f'{low}-{high}'}",
                    data=self._data(extra, mono=control.data.mono, method=method, scorer=scorer, **limits),
                    baseline=control.system,
                    adds=Addition(extra=extra, kind=row.kind, method=method, scorer=scorer, low=low, high=high),
                )

    def extra_corpora(self) -> list[Corpus]:
        baseline, lang_pair = self.options.baseline, self.direction.lang_pair
        select_corpora(self.lake, lang_pair, baseline)
        chosen = select_corpora(self.lake, lang_pair, self.options.corpus)
        if not (extras := [corpus for corpus in chosen if corpus.name not in baseline]):
            raise UserError(f"The lake holds no {self.direction} corpus to add to the baseline.")
        return extras

    def scorer_of(self, extra: Corpus) -> str:
        """A mined corpus has several scorers, of which it was chosen by its margins."""
        is_mined = "margin" in scores_of(self.lake, extra)
        return choose_scorer(self.lake, [extra], self.options.scorer or ("margin" if is_mined else None))

    def _controls(self, extra: str) -> list[Cell]:
        """The cells without the pairs of `extra`. The last has the monolingual text that those with them get too."""
        section = f"{', '.join(self.options.baseline)}, without the pairs of {extra}"
        adds = Addition(extra=extra, kind="baseline")
        cells = [Cell(section, "baseline", BASELINE, self._data(), BASELINE, adds=adds)]
        is_mined = self.lake.current(COLLECTIONS, (self.direction.lang_pair, extra))
        own = [extra] if is_mined and self.options.kind == "phrase" else []
        if mono := list(dict.fromkeys([*self.options.mono, *own])):
            label, system = f"+ language model of {', '.join(mono)}", f"mono/{'+'.join(mono)}"
            adds = Addition(extra=extra, kind="language_model")
            cells.append(Cell(section, label, system, self._data(mono=mono), BASELINE, adds=adds))
        return cells

    def _data(self, extra: str | None = None, **more: Any) -> DataOptions:
        """Any baseline, and `extra`. A limit by score that names no corpus applies to `extra` alone."""
        options, limits = self.options, {}
        corpora = [*options.baseline, *filter(None, [extra])]
        for name, limit in options.model_dump(include=set(FilterOptions.model_fields)).items():
            if isinstance(limit, dict):
                limits[name] = {key: limit[key] for key in limit if key in corpora}
                if extra and ALL in limit:
                    limits[name].setdefault(extra if options.baseline else ALL, limit[ALL])
        scorer = options.scorer if any(limits.values()) else None
        chosen = {"pairs": options.which_pairs, "where": options.where, "scorer": scorer}
        return DataOptions(langs=self.direction, corpus=corpora, **chosen, **limits).model_copy(update=more)
