from itertools import permutations

from bitextlake.base.keys import CorpusKey
from bitextlake.curation.overlap.summary import mean_matrix


def mean_among(held):
    percent = {"en-bg": 10.0, "en-hr": 30.0, "en-mt": 99.0}
    matrices = {pair: dict.fromkeys(permutations(names, 2), percent[pair]) for pair, names in held.items()}
    return mean_matrix(matrices, [CorpusKey(pair, name) for pair, names in held.items() for name in names])


def test_the_mean_covers_only_language_pairs_that_all_corpora_have():
    means = mean_among({"en-bg": "abc", "en-hr": "abc", "en-mt": "ab"})
    assert set(means["mean over en-bg, en-hr"].values()) == {20.0}
    assert list(mean_among({"en-bg": "ab", "en-hr": "ab", "en-mt": "ab"})) == ["mean over en-bg, en-hr, en-mt"]
    assert not mean_among({"en-bg": "abc", "en-hr": "ab"})
