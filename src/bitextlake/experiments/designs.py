"""The designs of experiments. Each lists its cells for one direction."""

from collections.abc import Callable

from bitextlake.experiments.cells import Cell, SizeOf
from bitextlake.experiments.compare import compare
from bitextlake.experiments.enrichment import enrichment, staggered
from bitextlake.experiments.options import ExperimentOptions
from bitextlake.lake.lake import Lake
from bitextlake.languages import Direction

Design = Callable[[Lake, ExperimentOptions, Direction, SizeOf], list[Cell]]

DESIGNS: dict[str, Design] = {"compare": compare, "enrichment": enrichment, "staggered": staggered}
