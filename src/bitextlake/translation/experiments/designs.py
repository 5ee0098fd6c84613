"""The designs of experiments. Each lists its cells for one direction."""

from collections.abc import Callable

from bitextlake.base.languages import Direction
from bitextlake.lake.lake import Lake
from bitextlake.translation.experiments.cells import Cell, SizeOf
from bitextlake.translation.experiments.compare import compare
from bitextlake.translation.experiments.enrichment import enrichment, staggered
from bitextlake.translation.experiments.options import ExperimentOptions

Design = Callable[[Lake, ExperimentOptions, Direction, SizeOf], list[Cell]]

DESIGNS: dict[str, Design] = {"compare": compare, "enrichment": enrichment, "staggered": staggered}
