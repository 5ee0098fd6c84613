import os
from itertools import product

import pytest

from bitextlake.base.errors import UserError
from bitextlake.testsets.parsing import find_parser
from bitextlake.testsets.tables import CANDIDATES


@pytest.fixture
def folder():
    return os.environ.get("BITEXTLAKE_TEST_PARSER") or pytest.skip("BITEXTLAKE_TEST_PARSER is not set")


def test_the_chinese_parser(folder):
    depths, clauses = find_parser("zh", folder).measure(
        ["下雨了。", "我喜欢音乐。", "政府发布了报告，专家批评了这项新的政策。"]
    )
    assert clauses == [0, 1, 2]
    assert depths[0] == depths[1] == 2 < depths[2]
    with pytest.raises(UserError, match="no parser for de"):
        find_parser("de", folder)


def test_a_pool_and_the_set_beside_it_are_parsed(work, folder, tiny_m2m100, tiny_labse):
    who = ["政府", "这所大学的专家", "我们公司", "当地居民"]
    what = ["发布了一份很长的报告", "批评了这项新的政策", "昨天去北京参观了博物馆"]
    then = ["。", "，记者们都感到非常惊讶。", "，但是很多人认为这件事情没有解决任何问题。"]
    texts = list(map("".join, product(who, what, then)))
    work.run(
        "ingest --langs zh-en --corpus news --role test", work.write("news.tsv", [("我喜欢音乐。", "I like music.")])
    )
    work.run(
        "testset --langs zh-de --testset hard --size 4 --max-length 30 --no-fuzzy --beside news --beam 1",
        *(work.write("pool.txt", "\n".join(texts)), "--parser", folder, "--model", tiny_m2m100),
        *("--bertscore-model", tiny_labse, "--bertscore-layer", 1, "--precision", "float32"),
    )
    parsed = zip(*find_parser("zh", folder).measure(texts), strict=True)
    expected = [measures if len(text) <= 30 else (None, None) for text, measures in zip(texts, parsed, strict=True)]
    assert [row[1:] for row in sorted(work.rows("sentence_measures", "sentence_id", "depth", "svo"))] == expected
    assert (None, None) in expected
    [built] = work.reader().all(CANDIDATES)
    assert sum(built.facts.histograms["depth"].values()) == 4
    assert built.facts.beside[1]["svo"] == {"1": 1}
    assert "depth near normal" in [check.goal for check in built.facts.checks]


def test_without_a_parser():
    assert find_parser("is", None) is find_parser("zh", "none") is None
    with pytest.raises(UserError, match="neither an installed spaCy model"):
        find_parser("zh", "no_such_model")
