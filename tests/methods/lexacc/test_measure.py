import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bitextlake.methods.lexacc.lexicon import Side
from bitextlake.methods.lexacc.measure import Lexacc, weighted
from tests import invented
from tests.methods.lexacc.twin import Twin

FORWARD = [("house", "haus", 0.7), ("houses", "gebaeude", 0.1), ("door", "tuer", 0.25), ("the", "das", 0.4)]
FORWARD += [("old", "alte", 0.5), ("old", "das", 0.03), ("sees", "sieht", 0.01), ("of", "von", 0.2)]
LEXICON = (
    Side("en", invented.table(FORWARD), ["the", "of"], ["s", "es"]),
    Side("de", invented.table([("haus", "home", 0.2), ("tuer", "door", 0.9)]), ["das", "von"], ["e", "en", "n"]),
)
SHARED = ["Berlin", "7", "1,500", "12", ".", "!", ","]
ENGLISH = [*SHARED, "house", "Houses", "home", "door", "the", "of", "old", "sees", "photograph", "doorway"]
GERMAN = [*SHARED, "Haus", "Haustuer", "tueren", "das", "von", "alten", "sieht", "Fotograf", "1.500", "gebaeude"]


def sentences(words):
    return st.lists(st.sampled_from(words), max_size=12).map(" ".join)


def scores(lexicon, *pairs):
    lexacc = Lexacc(lexicon)
    return weighted(lexacc.features(*map(pa.array, zip(*pairs, strict=True))), lexacc.weights).tolist()


@settings(max_examples=150)
@given(st.lists(st.tuples(sentences(ENGLISH), sentences(GERMAN)), min_size=1, max_size=4))
def test_the_kernel_agrees_with_its_twin(pairs):
    found = Lexacc(LEXICON).features(*map(pa.array, zip(*pairs, strict=True))).reshape(-1, 10)
    assert found == pytest.approx(np.array([Twin(LEXICON).features(*pair) for pair in pairs]), abs=1e-5)


def test_reversed_order_scores_lower_and_capitals_change_nothing():
    source, target = invented.pairs(1, 0)[0]
    turned = " ".join(target[:-1].split()[::-1]) + "."
    plain, loud, reverse = scores(invented.lexicon(), (source, target), (source.upper(), target), (source, turned))
    assert plain == loud > reverse + 0.1


def test_names_and_numbers_match_across_scripts_without_a_dictionary():
    empty = (Side("en", invented.table([])), Side("ru", invented.table([])))
    pairs = [("Putin, Minsk, 1,500.", text) for text in ("Путин, Минск, 1.500。", "Собака, кошка, 1.700。")]
    same, other = scores(empty, *pairs)
    assert same > 0.45
    assert other == 0


def test_romanian_cedillas_are_commas_and_ten_is_not_a_thousand():
    lexicon = (Side("en", invented.table([("country", "ţară", 0.9)])), Side("ro", invented.table([])))
    comma, cedilla, other = scores(lexicon, *(("country 10", text) for text in ("țară 10", "Ţară 10", "țară 1000")))
    assert comma == cedilla > other + 0.2


def test_very_long_sides_and_words_are_cut_short():
    assert scores(LEXICON, ("house " * 15_000, "Haus " * 18_000), ("a" * 90_000, "ab" * 40_000))[0] > 0.3
