import math
import random

import numpy as np
import pytest

from bitextlake.methods.phrase.choices import Choices
from bitextlake.methods.phrase.scoring import ENTRY
from bitextlake.methods.phrase.search import Limits
from bitextlake.text.ragged import Ragged
from tests.methods.phrase import twin
from tests.methods.phrase.test_language_model import WORDS, estimate, sentences

TEXT = sentences(0, 300)
SLOW_MODEL = twin.KneserNey(TEXT, WORDS - 1)


def language_model(words):
    padded = ("<s>", *words, "</s>")
    return sum(math.log(SLOW_MODEL.probability(padded[max(0, end - 5) : end])) for end in range(2, len(padded) + 1))


def random_options(chance, n):
    def option():
        turns = chance.choice([[0.6, 0.1, 0.3], [0.2, 0.5, 0.3]]) + chance.choice([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
        return chance.choices(range(3, 8), k=chance.randint(1, 3)), [chance.uniform(0.1, 1) for _ in range(4)], turns

    chosen = [(a, b) for a, b in twin.spans(n) if a == b or chance.random() < 0.4]
    return {span: [option() for _ in range(chance.choice([1, 1, 2]))] for span in chosen}


def translations(n, options, weights, limits, wanted):
    """The source is the words from 10 up. One that has no option is copied as the word 100 higher."""
    rows = [
        (*([*words, *[-1] * 7][:7] for words in (range(10 + a, 11 + b), option[0])), 0, option[1], 0, option[2], 0, 0)
        for (a, b), found in options.items()
        for option in found
    ]
    source = Ragged.of_lists([range(10, 10 + n)], np.int32)
    choices = Choices.of(source, source.values + 100, np.array(rows, ENTRY), 0)
    [(texts, found)] = choices.translate(estimate([TEXT], [1.0])[0], weights, limits, wanted)
    return texts.lists().to_pylist(), found


@pytest.mark.parametrize("seed", range(25))
def test_the_best_translations_are_those_of_an_exhaustive_search(seed):
    chance = random.Random(seed)
    n, limit = chance.randint(1, 5), chance.choice([0, 2, 3, 6])
    options, weights = random_options(chance, n), np.array([0.5, *(chance.uniform(-0.3, 0.5) for _ in range(13))])
    best = {}
    for words, found in (twin.features(steps, language_model) for steps in twin.derivations(n, options, limit)):
        best[tuple(words)] = max(best.get(tuple(words), found), found, key=lambda values: weights @ values)
    expected = sorted(best, key=lambda words: -weights @ best[words])[:5]
    texts, found = translations(n, options, weights, Limits(distortion=limit), 1)
    assert texts == [list(expected[0])]
    texts, found = translations(n, options, weights, Limits(limit, stack=10**4, tries=10**4), 5)
    assert list(map(tuple, texts)) == expected
    assert found == pytest.approx(np.array([best[words] for words in expected]), abs=1e-3)


def test_a_word_without_an_option_is_copied_unless_a_phrase_covers_it():
    option, weights = ([5], [0.1] * 4, [0.3] * 6), np.full(14, 0.1)
    assert translations(3, {(0, 0): [option], (0, 1): [option]}, weights, Limits(0), 9)[0] == [[5, 112]]


def test_a_long_sentence_is_translated_whole_by_a_narrow_search():
    options = {(at, at): [([3 + at % 30], [0.5] * 4, [0.3] * 6)] for at in range(300)}
    [words], _ = translations(300, options, np.array([1, -0.2, *[0] * 12]), Limits(stack=2, tries=3), 1)
    assert sorted(words) == sorted(3 + at % 30 for at in range(300))


def test_an_empty_sentence_has_an_empty_translation():
    assert translations(0, {}, np.ones(14), Limits(), 5)[0] == [[]]
