"""What the benchmarks share: their options, their generated corpus, and their table."""

import argparse
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.generate import Pair, generate, read_pairs
from benchmarks.measure import Cost
from bitextlake.base.display import table

Result = tuple[str, int, Cost]


def arguments(description: str, pairs: int = 5_000_000, peers: int | None = 100_000) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+", type=Path, help="English TAB German")
    parser.add_argument("--pairs", type=int, default=pairs)
    if peers:
        parser.add_argument("--slice", type=int, default=peers, help="how many of them the peers get")
    add_work_folder(parser)
    return parser


def add_work_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work", type=lambda text: Path(text).absolute(), default=Path(__file__).parent / "work")


@contextmanager
def run_folder(options: argparse.Namespace) -> Iterator[tuple[Path, Iterator[tuple[Pair, str]]]]:
    """A temporary folder, and the pairs to write into it."""
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        yield Path(folder), generate(read_pairs(options.corpus), options.pairs)


def first_lines(file: Path, count: int) -> list[bytes]:
    with file.open("rb") as lines:
        return list(islice(lines, count))


def print_ratios(ours: Result, peers: Sequence[Result]) -> None:
    rate = ours[1] / ours[2].cpu
    rows = [
        [
            name,
            pairs,
            cost.wall,
            cost.cpu,
            round(pairs / cost.cpu),
            None if name == ours[0] else rate * cost.cpu / pairs,
        ]
        for name, pairs, cost in (ours, *peers)
    ]
    print(table(["", "pairs", "wall s", "CPU s", "pairs per CPU s", "bitextlake's ratio"], rows))


def print_costs(costs: Mapping[str, Cost]) -> None:
    """Each against the first."""
    first = next(iter(costs.values()))
    rows = [
        [name, cost.wall, f"{cost.wall / first.wall:.2f}", cost.cpu, f"{cost.cpu / first.cpu:.2f}"]
        for name, cost in costs.items()
    ]
    print(table(["", "wall s", "ratio", "CPU s", "ratio"], rows))
