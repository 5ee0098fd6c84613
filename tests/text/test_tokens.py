import re
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.text.tokens import AFTER_SPACE, CAPITALISED, CAPITALS, INNER_CAPITAL, tokenise, tokens_and_shapes


def cut(texts, language="en"):
    words, ids, offsets = tokenise(pa.array(texts, pa.string()), language)
    return [words.take(ids[start:end]).to_pylist() for start, end in pairwise(offsets)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Don't pay $1,500.50, OK?", "don ' t pay $ 1,500.50 , ok ?"),
        ("de", "Das 3D-Modell (am 7.5.)", "das 3 d - modell ( am 7.5 . )"),
        ("zh", "我明天去图书馆。", "我 明天 去 图书馆 。"),
        ("zh", "我 明 天 去 图 书 馆", "我 明天 去 图书馆"),
        ("ja", "東京へ行くiPhone", "東 京 へ 行 く iphone"),
        ("th", "กินข้าว", "กิ น ข้ า ว"),
        ("hi", "दिल से", "दिल से"),
        ("fa", "می\u200cخواهم", "می\u200cخواهم"),
    ],
)
def test_cases(language, text, expected):
    assert cut([text], language) == [expected.split()]


@given(st.lists(st.text("aBé19.,:-$ я中", max_size=30), max_size=6))
def test_the_kernel_agrees_with_a_pattern(texts):
    assert cut(texts) == [re.findall(r"[abéя]+|\d+(?:[.,:]\d+)*|\S", text.lower()) for text in texts]


def test_shapes_tell_capitals_and_spaces():
    tokens, shapes = tokens_and_shapes(pa.array(["Ştiu NATO, iPhone 北京"]), "ro")
    assert tokens.words.take(tokens.ids).to_pylist() == ["știu", "nato", ",", "iphone", "北", "京"]
    first, capitals = CAPITALISED | AFTER_SPACE, CAPITALISED | CAPITALS | AFTER_SPACE
    assert shapes.tolist() == [first, capitals, 0, INNER_CAPITAL | AFTER_SPACE, AFTER_SPACE, 0]
