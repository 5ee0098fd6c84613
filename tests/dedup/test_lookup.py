import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.dedup.lookup import SentenceIndex
from tests import reference
from tests.samples import families


def check(sentences, texts):
    found = SentenceIndex(pa.array(sentences), 0.8).best_matches(pa.array(texts))
    kinds = found.kinds().to_pylist()
    for row, text in enumerate(texts):
        best = max((reference.jaccard(reference.key(text), reference.key(one)) for one in sentences if one), default=0)
        assert found.similarity[row] == (best if best >= 0.8 else 0)
        if best >= 0.8:
            assert kinds[row] == reference.kind({"src": text}, {"src": sentences[found.sentence[row]]}, "source")
            assert (kinds[row] == "exact") == (text in sentences)
    return kinds, found.similarity


def test_no_match_is_missed():
    sources = [src for src, _ in families(400)]
    kinds, similarity = check(sources[:40], sources[40:])
    assert {kind for kind, value in zip(kinds, similarity, strict=True) if value} == {"exact", "near", "fuzzy"}


@given(
    st.lists(st.text("abA!", max_size=25), min_size=1, max_size=6),
    st.lists(st.text("abA!", min_size=1, max_size=25), min_size=1),
)
def test_short_and_repetitive_texts(sentences, texts):
    check(sentences, [*texts, *(sentence + "a" for sentence in sentences)])
