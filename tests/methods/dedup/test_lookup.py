import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.methods.dedup.lookup import SentenceIndex
from bitextlake.methods.dedup.matches import KINDS
from bitextlake.text.keys import keys
from tests import reference
from tests.samples import families


def check(sentences, texts):
    found = SentenceIndex(pa.array(sentences), 0.8).find(pa.array(texts), keys(pa.array(texts)))
    expected = {
        (row, sentences.index(one), reference.kind({"src": text}, {"src": one}, "source"), similarity)
        for row, text in enumerate(texts)
        for one in filter(None, sentences)
        if (similarity := reference.jaccard(reference.key(text), reference.key(one))) >= 0.8
    }
    kinds = [KINDS[kind] for kind in found.kind]
    assert set(zip(found.row, found.line, kinds, found.similarity, strict=True)) == expected
    return set(kinds)


def test_no_match_is_missed():
    sources = [src for src, _ in families(400)]
    assert check(sources[:40], sources[40:]) == {"exact", "near", "fuzzy"}


@given(
    st.lists(st.text("abA!", max_size=25), min_size=1, max_size=6),
    st.lists(st.text("abA!", min_size=1, max_size=25), min_size=1),
)
def test_short_and_repetitive_texts(sentences, texts):
    check(sentences, [*texts, *(sentence + "a" for sentence in sentences)])
