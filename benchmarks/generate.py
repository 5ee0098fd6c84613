"""Recombines a real corpus into any number of pairs, with planted duplicates.

    python -m benchmarks.generate CORPUS.tsv.gz... --pairs 5000000 --out big.tsv

A new pair joins the first, middle and last thirds of three real pairs, so it has their words and their mean
length. A planted duplicate repeats a random earlier pair: exactly, with other case and punctuation, or with
one word of the target changed.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from xopen import xopen

Pair = tuple[str, str]
KINDS = ("exact", "near", "fuzzy")


def read_pairs(files: Sequence[Path]) -> list[Pair]:
    """The distinct pairs of two-column TSV files that have at least three words on each side."""
    pairs: dict[Pair, None] = {}
    for file in files:
        with xopen(file, newline="\n") as lines:
            for sides in (line.rstrip("\r\n").split("\t") for line in lines):
                if len(sides) == 2 and all(len(side.split()) >= 3 for side in sides):
                    pairs[sides[0], sides[1]] = None
    return list(pairs)


def generate(real: Sequence[Pair], count: int, seed: int = 0, planted: float = 0.15) -> Iterator[tuple[Pair, str]]:
    """Each pair with the kind of duplicate that it was planted as, or `new`."""
    thirds = [[_thirds(side) for side in pair] for pair in real]
    recipes = np.random.default_rng(seed).integers(len(real), size=(count, 3), dtype=np.int32)
    chance = random.Random(seed)
    for number in range(count):
        kind = chance.choice(KINDS) if number and chance.random() < planted else "new"
        if kind != "new":
            recipes[number] = recipes[chance.randrange(number)]
        first, middle, last = (thirds[index] for index in recipes[number].tolist())
        src, tgt = (f"{first[side][0]} {middle[side][1]} {last[side][2]}" for side in (0, 1))
        if kind == "near":
            src, tgt = f"{src.lower()} ({chance.randrange(1000)})", f"{tgt}!"
        elif kind == "fuzzy":
            tgt = _reworded(tgt, real, chance)
        yield (src, tgt), kind


def write(path: Path, pairs: Iterator[tuple[Pair, str]]) -> Counter[str]:
    """Returns how many of each kind were written."""
    kinds: Counter[str] = Counter()
    with xopen(path, "w", newline="\n") as out:
        for (src, tgt), kind in pairs:
            out.write(f"{src}\t{tgt}\n")
            kinds[kind] += 1
    return kinds


def _thirds(text: str) -> list[str]:
    words = text.split()
    cuts = [round(len(words) * part / 3) for part in range(4)]
    return [" ".join(words[cuts[part] : cuts[part + 1]]) for part in range(3)]


def _reworded(text: str, real: Sequence[Pair], chance: random.Random) -> str:
    words = text.split(" ")
    words[chance.randrange(len(words))] = chance.choice(chance.choice(real)[1].split())
    return " ".join(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--pairs", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--planted", type=float, default=0.15, help="the share of duplicates")
    options = parser.parse_args()
    print(dict(write(options.out, generate(read_pairs(options.corpus), options.pairs, options.seed, options.planted))))


if __name__ == "__main__":
    main()
