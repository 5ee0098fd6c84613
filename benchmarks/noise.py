"""Plants misalignments in a clean corpus."""

import random
from collections.abc import Sequence

from benchmarks.generate import Pair

CLEAN = "clean"
KINDS = ("random", "next line", "half")


def planted(pairs: Sequence[Pair], share: float, seed: int) -> tuple[list[Pair], list[str]]:
    """That share of the pairs gets each kind of wrong target: a random one, the next line's, or its own first half.

    Also gives each pair's kind. One whose target stays the same counts as clean.
    """
    chance, count = random.Random(seed), round(share * len(pairs))
    kinds = [kind for kind in KINDS for _ in range(count)]
    kinds += [CLEAN] * (len(pairs) - len(kinds))
    chance.shuffle(kinds)
    noisy = []
    for line, ((source, target), kind) in enumerate(zip(pairs, kinds, strict=True)):
        other = {"random": chance.randrange(len(pairs)), "next line": (line + 1) % len(pairs)}.get(kind, line)
        noisy.append((source, first_part(target, 0.5) if kind == "half" else pairs[other][1]))
    return noisy, [CLEAN if new == old else kind for new, old, kind in zip(noisy, pairs, kinds, strict=True)]


def first_part(text: str, share: float) -> str:
    """Of its words or, if it is written without spaces, of its characters."""
    words = text.split()
    if len(text) > 12 * len(words) or len(words) == 1:
        return text[: max(round(share * len(text)), 1)].strip()
    return " ".join(words[: max(round(share * len(words)), 1)])
