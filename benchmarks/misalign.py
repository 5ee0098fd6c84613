"""Writes Multi30k for the compare pipeline: clean.tsv, noisy.tsv with half its pairs misaligned, dev.tsv and test.tsv.

python -m benchmarks.misalign MULTI30K FOLDER
"""

import gzip
import random
import sys
from pathlib import Path


def read(folder: Path, stem: str) -> list[tuple[str, str]]:
    sides = [gzip.decompress((folder / f"{stem}.{code}.gz").read_bytes()).decode() for code in ("en", "de")]
    return list(zip(*(side.replace("\t", " ").splitlines() for side in sides), strict=True))


def misaligned(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A seeded half of the pairs pass their targets round."""
    chosen = random.Random(0).sample(range(len(pairs)), len(pairs) // 2)
    other = dict(zip(chosen, chosen[1:] + chosen[:1], strict=True))
    return [(source, pairs[other.get(at, at)][1]) for at, (source, _) in enumerate(pairs)]


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    files = {"clean": read(source, "train"), "dev": read(source, "val"), "test": read(source, "test_2016_flickr")}
    target.mkdir(parents=True, exist_ok=True)
    for name, pairs in (files | {"noisy": misaligned(files["clean"])}).items():
        (target / f"{name}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")


if __name__ == "__main__":
    main()
