import os

import pytest

from bitextlake.base.errors import UserError
from bitextlake.testsets.parsing import find_parser


def test_the_chinese_parser():
    if not (folder := os.environ.get("BITEXTLAKE_TEST_PARSER")):
        pytest.skip("BITEXTLAKE_TEST_PARSER is not set")
    depths, clauses = find_parser("zh", folder).measure(
        ["下雨了。", "我喜欢音乐。", "政府发布了报告，专家批评了这项新的政策。"]
    )
    assert clauses == [0, 1, 2]
    assert depths[0] == depths[1] == 2 < depths[2]
    with pytest.raises(UserError, match="no parser for de"):
        find_parser("de", folder)


def test_without_a_parser():
    assert find_parser("is", None) is find_parser("zh", "none") is None
    with pytest.raises(UserError, match="neither an installed spaCy model"):
        find_parser("zh", "no_such_model")
