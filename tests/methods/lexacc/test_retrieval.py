import math

import numpy as np
import pyarrow as pa
import pytest

from bitextlake.methods.lexacc.measure import Lexacc
from bitextlake.methods.lexacc.retrieval import index_of, search
from tests import invented

GOLD, SOURCES, TARGETS = invented.comparable(30, 170, 0)
ROWS = np.arange(200)


def retrieve(sources, targets, span, wanted, budget):
    lexacc = Lexacc(invented.lexicon())
    ours, theirs = lexacc.sentences(pa.array(sources), 0), lexacc.sentences(pa.array(targets), 1)
    index = index_of(theirs, lexacc.stem_count(1))
    return search(ours, ROWS, np.tile(span, (200, 1)), lexacc.tables[0], index, wanted, budget), ours, theirs


@pytest.mark.parametrize("span", [(0, 200), (50, 120)])
def test_the_index_finds_what_comparing_all_would(span):
    (asked, found), ours, theirs = retrieve(SOURCES, TARGETS, span, 3, 10**6)
    words = [[word for word in text[:-1].lower().split() if len(word) > 2] for text in TARGETS]
    stems, starts = [{word[:6] for word in row} for row in words], [{word[:5] for word in row} for row in words]

    def rarity(term, sentences):
        return math.log(1 + 200 / sum(term in each for each in sentences))

    masses = [sum(rarity(word[:5], starts) for word in row) for row in words]
    for query in range(0, 200, 9):
        wanted = [invented.CONTENT.get(word[:6]) for word in SOURCES[query].lower().split()]
        scores = {}
        for row in range(*span):
            lengths = sorted([ours.lengths[query], theirs.lengths[row]])
            gain = sum(rarity(word, stems) for word in wanted if word in stems[row])
            scores[row] = gain * lengths[0] / lengths[1] / math.sqrt(masses[row] + 10)
        best = sorted(filter(None, scores.values()), reverse=True)[:3]
        assert [scores[row] for row in found[asked == query]] == pytest.approx(best, rel=1e-4)


def test_a_word_past_the_budget_is_not_searched_for():
    word, translation = next(iter(invented.CONTENT.items()))
    found = [retrieve([word] * 200, [translation] * 200, (0, 200), 2, budget)[0][0] for budget in (199, 200)]
    assert list(map(len, found)) == [0, 400]
