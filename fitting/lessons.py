"""The examples that the network learns from: corpora of many sizes and kinds, each judged with its own lexicon."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from benchmarks.generate import Pair
from benchmarks.noise import first_part
from bitextlake.methods.alignment.judge import Judge, learn_judge
from fitting.corpora import NTREX, TRAINING_SETS, Labelled, ntrex, paracrawl, paracrawl_languages, training_sets

CLEAN, PLANTED = "clean", "planted"
"""Beside ParaCrawl's labels: a published translation, and one that was made wrong."""
PLANTED_SHARE = 0.25
TEST_LANGUAGES = ("bg", "hr", "is", "mt", "sl")
"""The network sees nothing in these, so that they can measure it."""

_PAIRS_OF_A_LARGE_CORPUS = 12_000
_OTHER_DIRECTIONS = 12


@dataclass(frozen=True)
class Lesson:
    name: str
    """Lessons with the same one were labelled by the same people."""
    languages: tuple[str, str]
    corpus: list[Pair]
    """What the lexicon is learned from."""
    examples: list[Labelled]


def columns(pairs: Sequence[Pair]) -> list[pa.Array]:
    return [pa.array([pair[side] for pair in pairs], pa.string()) for side in (0, 1)]


def judge_of(pairs: Sequence[Pair], languages: tuple[str, str]) -> Judge:
    return learn_judge(*columns(random.Random(0).sample(pairs, len(pairs))), languages)


def lessons(data: Path, left_out: Collection[str] = TEST_LANGUAGES) -> Iterator[Lesson]:
    for language in paracrawl_languages(data):
        if language not in left_out:
            yield from _labelled(data, language)
    names = [name for name, language in NTREX.items() if language not in left_out]
    for name in names:
        yield from _news(name, ntrex(data, name), ("en", NTREX[name]))
    for number in range(_OTHER_DIRECTIONS):
        two = random.Random(number).sample(names, 2)
        pairs = list(zip(*([target for _, target in ntrex(data, name)] for name in two), strict=True))
        yield _with_noise("-".join(two), pairs, (NTREX[two[0]], NTREX[two[1]]), 1000)
    for language in TRAINING_SETS:
        yield from _mixed(language, training_sets(data, language))


def _labelled(data: Path, language: str) -> Iterator[Lesson]:
    """Each release with a weak lexicon and with a stronger one."""
    releases = dict(zip(("v3", "v6"), paracrawl(data, language), strict=True))
    crawled = [pair for release in releases.values() for pair, _ in release]
    more = [pair for name, code in NTREX.items() if code == language for pair in ntrex(data, name)]
    if language in TRAINING_SETS:
        more += [pair for pairs in training_sets(data, language).values() for pair in pairs]
    for release, examples in releases.items():
        own = [pair for pair, _ in examples]
        corpora = [own, crawled, crawled + more] if release == "v6" else [crawled + more]
        for corpus in corpora if examples else []:
            yield Lesson(f"{language} {release}", ("en", language), corpus, examples)


def _news(name: str, pairs: list[Pair], languages: tuple[str, str]) -> Iterator[Lesson]:
    """The whole, and a part of about the least size. Scripts without spaces are few, so they come more often."""
    for number in range(3 if languages[1] in ("ja", "lo", "th", "zh") else 1):
        chance = random.Random(f"{name} {number}")
        size = chance.randrange(400, 900)
        start = chance.randrange(len(pairs) - size)
        yield _with_noise(f"{name} {number}", pairs, languages, 1200)
        yield _with_noise(f"{name} part {number}", pairs[start : start + size], languages, size)


def _mixed(language: str, files: dict[str, list[Pair]]) -> Iterator[Lesson]:
    """All files as one large corpus, a piece of each, and their short sentences."""
    files = {name: pairs for name, pairs in files.items() if not name.endswith("ted")}  # Subtitles often slip.
    languages, everything = ("en", language), [pair for pairs in files.values() for pair in pairs]
    yield _with_noise(f"{language} all", everything, languages, _PAIRS_OF_A_LARGE_CORPUS)
    for name, pairs in files.items():
        yield _with_noise(f"{language} {name}", pairs[:5000], languages, 2500 if "tatoeba" in name else 600)
    short = [pair for pair in everything if len(pair[0].split()) <= 4]
    yield _with_noise(f"{language} short", short, languages, 2000)


def _with_noise(name: str, pairs: Sequence[Pair], languages: tuple[str, str], count: int) -> Lesson:
    """The corpus gets from none to a third of wrong pairs, and the examples always the same share."""
    chance = random.Random(name)
    wrong = [_made_wrong(pairs, line, chance) for line in range(len(pairs))]
    draws, share = [chance.random() for _ in pairs], chance.choice([0, 0.1, 0.25, 0.35])
    corpus = [bad if draw < share else good for good, bad, draw in zip(pairs, wrong, draws, strict=True)]
    examples = [
        (wrong[line], (PLANTED,))
        if draws[line] < PLANTED_SHARE and wrong[line] != pairs[line]
        else (pairs[line], (CLEAN,))
        for line in chance.sample(range(len(pairs)), min(count, len(pairs)))
    ]
    return Lesson(CLEAN, languages, corpus, examples)


def _made_wrong(pairs: Sequence[Pair], line: int, chance: random.Random) -> Pair:
    """One side becomes another line's, loses a part, or gains a line."""
    side = int(chance.random() < 0.7)
    own, near = pairs[line][side], pairs[(line + chance.choice([1, 1, -1, 2])) % len(pairs)][side]
    others = [chance.choice(pairs)[side] for _ in range(8)]
    kept = first_part(own, chance.uniform(0.3, 0.6))
    texts_and_weights = [
        (others[0], 2),
        (min(others, key=lambda text: abs(len(text) - len(own))), 2),
        (near, 8),
        (kept, 4),
        (own[len(kept) :].strip() or near, 1),
        (" ".join(chance.sample([own, near], 2)) if 2 * len(near) > len(own) else near, 2),
    ]
    [text] = chance.choices(*zip(*texts_and_weights, strict=True))
    return (pairs[line][0], text) if side else (text, pairs[line][1])
