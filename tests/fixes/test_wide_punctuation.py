import pyarrow as pa
import pytest

from bitextlake.fixes.repairing import fix_for
from tests.fixing import fixed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("从山上滑下来 。", "从山上滑下来。"),
        ("动荡 — — 阿尔及利亚 … … 也是", "动荡——阿尔及利亚……也是"),
        ("“引进来 ” “ 走出去”（ 双轮 ） 、 下降5 % 。", "“引进来”“走出去”（双轮）、下降5%。"),
        ("首发申请(IPO ) 。", "首发申请(IPO)。"),
        ("他在 2015 年用 “Linux” 3 次。", "他在 2015 年用 “Linux” 3 次。"),
        ("我来了 他走了", "我来了 他走了"),
    ],
)
def test_marks_are_joined(text, expected):
    assert fixed([text, expected], "zh", "wide_punctuation") == [expected, expected]


@pytest.mark.parametrize(
    ("language", "line", "is_needed"),
    [
        ("zh", "动荡 — — 也是。", True),
        ("zh", "他（昨天 ） 来了。", True),
        ("zh", "他来了 。", False),
        ("zh", "他 来 了 ， 又 走 了 。", False),
        ("ja", "動揺 — — です。", False),
    ],
)
def test_a_file_shows_its_need(language, line, is_needed):
    assert fix_for("wide_punctuation", language).is_needed(pa.array([line] * 3 + ["他来了。"] * 197)) == is_needed
