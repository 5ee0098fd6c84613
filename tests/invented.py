"""Two invented languages that translate word for word, so that tests know the true lexicon."""

import random

import pyarrow as pa

from bitextlake.methods.lexacc.lexicon import TRANSLATIONS, Side

_random = random.Random(1)


def _words(consonants, vowels):
    made = ("".join(_random.choice(consonants) + _random.choice(vowels) for _ in range(3)) for _ in range(900))
    return list(dict.fromkeys(made))[:600]


CONTENT = dict(zip(_words("bdgmnp", "ao"), _words("fklrst", "eiu"), strict=True))
FUNCTION = {"an": "il", "ob": "us", "om": "ef"}
PLURAL = ("z", "ix")


def pairs(count, seed):
    """Sentences of five to nine content words, some in the plural, with two neighbours swapped in translation."""
    chance, made = random.Random(seed), []
    for _ in range(count):
        units = []
        for word in chance.sample(list(CONTENT), chance.randint(5, 9)):
            units += [chance.choice(list(FUNCTION.items()))] * (chance.random() < 0.6)
            ends = PLURAL if chance.random() < 0.3 else ("", "")
            units.append((word + ends[0], CONTENT[word] + ends[1]))
        source, target = map(list, zip(*units, strict=True))
        target[1:3] = target[2:0:-1]
        made.append((" ".join(source).capitalize() + ".", " ".join(target).capitalize() + "."))
    return made


def table(entries):
    return pa.Table.from_pylist([dict(zip(TRANSLATIONS.names, row, strict=True)) for row in entries], TRANSLATIONS)


def lexicon():
    entries = [(*entry, 0.8) for entry in (CONTENT | FUNCTION).items()]
    return (
        Side("en", table(entries), list(FUNCTION), [PLURAL[0]]),
        Side("de", table((b, a, p) for a, b, p in entries), list(FUNCTION.values()), [PLURAL[1]]),
    )


def import_lexicon(work):
    for side, other in (lexicon(), lexicon()[::-1]):
        work.write(f"dict/{side.language}_{other.language}", [row.values() for row in side.translations.to_pylist()])
        work.write(f"res/stopwords_{side.language}.txt", "\n".join(side.function_words))
        work.write(f"res/endings_{side.language}.txt", "\n".join(side.endings))
    work.run("lexicon --langs en-de --dic dict --res res")


def comparable(gold, noise, seed):
    """The gold pairs, and each side's sentences with theirs hidden among others."""
    made = pairs(gold + 2 * noise, seed)
    sides = [[pair[0] for pair in made[: gold + noise]], [pair[1] for pair in made[:gold] + made[gold + noise :]]]
    for at, side in enumerate(sides):
        random.Random(at).shuffle(side)
    return made[:gold], *sides
