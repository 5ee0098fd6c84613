"""Writes the inputs of the pipelines compare and enrich, from Multi30k in English and German.

    python -m benchmarks.multi30k MULTI30K FOLDER

Both take dev.tsv and test.tsv. compare takes clean.tsv, and noisy.tsv with half its pairs misaligned. enrich takes
baseline.tsv, and the folders en and de, among whose unrelated captions the pairs of gold.tsv are hidden.
"""

import gzip
import random
import sys
from pathlib import Path

Pairs = list[tuple[str, str]]

BASELINE, GOLD = 2000, 5000
CAPTIONS_PER_DOCUMENT = 100


def read(folder: Path, stem: str, language: str = "de") -> Pairs:
    sides = [gzip.decompress((folder / f"{stem}.{code}.gz").read_bytes()).decode() for code in ("en", language)]
    return list(zip(*(side.replace("\t", " ").splitlines() for side in sides), strict=True))


def misaligned(pairs: Pairs) -> Pairs:
    """A seeded half of the pairs pass their targets round."""
    chosen = random.Random(0).sample(range(len(pairs)), len(pairs) // 2)
    other = dict(zip(chosen, chosen[1:] + chosen[:1], strict=True))
    return [(source, pairs[other.get(at, at)][1]) for at, (source, _) in enumerate(pairs)]


def write_pairs(file: Path, pairs: Pairs) -> None:
    file.write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")


def write_documents(folder: Path, gold: Pairs, others: Pairs) -> None:
    """Each of the other pairs gives only one of its sides."""
    for side, code in enumerate(("en", "de")):
        captions = [pair[side] for pair in gold + others[side::2]]
        random.Random(side).shuffle(captions)
        (folder / code).mkdir(exist_ok=True)
        for first in range(0, len(captions), CAPTIONS_PER_DOCUMENT):
            text = "".join(f"{caption}\n" for caption in captions[first : first + CAPTIONS_PER_DOCUMENT])
            (folder / code / f"{first:05}.txt").write_text(text, "utf-8")


def main() -> None:
    source, target = map(Path, sys.argv[1:])
    clean = read(source, "train")
    drawn = random.Random(1).sample(clean, len(clean))
    files = {"dev": read(source, "val"), "test": read(source, "test_2016_flickr")}
    files |= {"clean": clean, "noisy": misaligned(clean)}
    files |= {"baseline": drawn[:BASELINE], "gold": drawn[BASELINE : BASELINE + GOLD]}
    target.mkdir(parents=True, exist_ok=True)
    for name, pairs in files.items():
        write_pairs(target / f"{name}.tsv", pairs)
    write_documents(target, files["gold"], drawn[BASELINE + GOLD :])


if __name__ == "__main__":
    main()
