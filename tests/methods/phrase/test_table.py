import random

import numpy as np
import pytest

from bitextlake.methods.align.links import best_links, grow_diag_final_and
from bitextlake.methods.phrase.extraction import extract, link_keys
from bitextlake.methods.phrase.scoring import LinkCounts, by_source, by_target, origin_features
from bitextlake.text.ragged import Ragged
from tests.methods.phrase import twin


def entries_of(*corpora):
    """Each corpus is an origin, and a list of a source, a target and links. Words are numbered by their letters."""
    pairs = [pair for corpus in corpora for pair in corpus]
    sides = [Ragged.of_lists([list(map(ord, pair[side])) for pair in pairs], np.int32) for side in (0, 1)]
    links = Ragged.of_lists([[i << 8 | j for i, j in pair[2]] for pair in pairs], np.int16)
    origins = np.repeat(np.arange(len(corpora)), list(map(len, corpora)))
    keys, counts = np.unique(link_keys(*sides, links, origins), return_counts=True)
    counted = LinkCounts(keys[counts > 1], counts[counts > 1].astype(float))
    found = by_source(by_target(extract(*sides, links, origins)), counted)
    return {tuple("".join(chr(n) for n in row[side] if n > 0) for side in ("source", "target")): row for row in found}


def test_a_worked_example():
    """The last pair leaves b unaligned, and the second swaps its words."""
    found = entries_of([("ab", "xy", {(0, 0), (1, 1)}), ("ab", "zx", {(0, 1), (1, 0)}), ("ab", "x", {(0, 0)})])
    assert set(found) == {("a", "x"), ("b", "y"), ("b", "z"), ("ab", "xy"), ("ab", "zx"), ("ab", "x")}
    assert found["a", "x"]["scores"].tolist() == pytest.approx([3 / 4, 1, 1, 1])
    assert found["a", "x"]["counts"].tolist() == [4, 3, 3]
    assert found["a", "x"]["reordering"].tolist() == pytest.approx(np.array([2.5, 1.5, 0.5, 1.5, 0.5, 2.5]) / 4.5)
    assert found["b", "y"]["scores"].tolist() == pytest.approx([1, 1, 1 / 2, 1 / 3])
    assert found["ab", "x"]["scores"].tolist() == pytest.approx([1 / 4, 1, 1 / 3, 1])
    assert found["ab", "zx"]["links"] == 2**1 + 2**7


def test_a_mixture_takes_the_first_origins_scores_and_marks_every_origin():
    large = [("a", "x", {(0, 0)}), ("a", "x", {(0, 0)}), ("a", "y", {(0, 0)})]
    found = entries_of(large, [("a", "y", {(0, 0)}), ("a", "z", {(0, 0)})])
    rows = np.array([found["a", word] for word in "xyz"])
    assert rows["scores"][:, 2].tolist() == pytest.approx([2 / 3, 1 / 3, 1 / 2])
    assert origin_features(rows, 2).tolist() == [[2.718, 1], [2.718, 2.718], [1, 2.718]]
    assert rows["rank"].tolist() == [0, 2, 1]


def random_corpus(chance, size):
    corpus = []
    for _ in range(size):
        source, target = ("".join(chance.choices(letters, k=chance.randint(1, 10))) for letters in ("abcd", "wxyz"))
        near = [(i, i * len(target) // len(source) + chance.choice([0, 0, 0, 1, -2])) for i in range(len(source))]
        corpus.append((source, target, {(i, j % len(target)) for i, j in near * 2 if chance.random() < 0.5}))
    return corpus


@pytest.mark.parametrize("seed", range(3))
def test_the_table_is_its_twins(seed):
    chance = random.Random(seed)
    corpora = [random_corpus(chance, 40), random_corpus(chance, 15)]
    tables, turns = list(map(twin.table, corpora)), twin.reordering(corpora[0] + corpora[1])
    found = {tuple(map(tuple, pair)): row for pair, row in entries_of(*corpora).items()}
    assert set(found) == set(turns)
    assert max(len(source) for source, _ in found) == 7
    for pair, row in found.items():
        assert [*row["scores"], *row["counts"]] == pytest.approx((tables[1] | tables[0])[pair], rel=1e-5)
        assert row["reordering"].tolist() == pytest.approx(turns[pair], rel=1e-5)
        assert row["origins"] == (pair in tables[0]) + 2 * (pair in tables[1])


def test_symmetrising_is_its_twins():
    chance = np.random.RandomState(0)
    for _ in range(60):
        n, m = chance.randint(1, 9, 2)
        forward = best_links(chance.dirichlet([0.2] * (n + 1), m).T[:n].copy())
        backward = best_links(chance.dirichlet([0.2] * (m + 1), n).T[:m].copy()).T.copy()
        found, *given = (
            set(zip(*np.nonzero(links), strict=True))
            for links in (grow_diag_final_and(forward, backward), forward, backward)
        )
        assert found == twin.grow_diag_final_and(*given)


def test_a_word_that_likelier_comes_from_none_has_no_link():
    assert best_links(np.array([[0.5, 0.3], [0.2, 0.3]])).tolist() == [[True, False], [False, False]]
