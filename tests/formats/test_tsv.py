import gzip
import random

import pytest

from bitextlake.base.errors import UserError
from tests.reading import read

GOOD = "Good morning\tGuten Morgen\n"
URLS = "https://a.example/en\thttps://a.example/de\tGood morning\tGuten Morgen\t0.9\n"
PACKED = gzip.compress(b"".join(b"%d a\t%x b\n" % (n, random.Random(n).getrandbits(99)) for n in range(60_000)))


@pytest.mark.parametrize(
    ("content", "texts", "faults"),
    [
        ("Yes\tJa\nHello\t\nBye\nA\tB\tC\tD\n", [("Yes", "Ja")], [(2, "empty"), (3, "columns"), (4, "columns")]),
        ('"Hi\tHallo\nBye"\tTschüss\n', [('"Hi', "Hallo"), ('Bye"', "Tschüss")], []),
        (b"ok\tgut\ncaf\xe9\tx\nlast\tletzte", [("ok", "gut"), ("last", "letzte")], [(2, "encoding")]),
        ("\ufeffa\tA\r\n\r\nb\tB\r\n", [("a", "A"), ("b", "B")], [(2, "blank")]),
        ("a\tA\n" + "b" * 100_001 + "\tB\n", [("a", "A")], [(2, "too_long")]),
        (gzip.compress(b"a\tA\n") + gzip.compress(b"b\tB\n"), [("a", "A"), ("b", "B")], []),
    ],
    ids=range(6),
)
def test_cases(work, content, texts, faults):
    found = read(work.write("a.tsv", content))
    assert (found.texts, found.faults) == (texts, faults)


def test_a_reject_keeps_its_bytes(work):
    assert read(work.write("a.tsv", b"ok\tgut\ncaf\xe9\tx\n")).rejects[0]["raw"] == b"caf\xe9\tx"


def test_other_columns_are_kept_in_meta(work):
    [pair] = read(work.write("a.tsv", URLS), src_col=3, tgt_col=4, score_col=5).pairs
    assert (pair["src"], pair["tgt"], pair["publisher_score"]) == ("Good morning", "Guten Morgen", 0.9)
    assert dict(pair["meta"]) == {"1": "https://a.example/en", "2": "https://a.example/de", "5": "0.9"}


def test_scores(work):
    scores = ["0.5", " -1e-2 ", "0,75", "+3", ".5", "", "NaN", "high"]
    found = read(work.write("a.tsv", [("a", "b", score) for score in scores]), score_col=3)
    assert [pair["publisher_score"] for pair in found.pairs] == [0.5, -0.01, 0.75, 3, 0.5, None, None]
    assert found.faults == [(8, "score")]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("Good morning;Guten Morgen\n", {}, "no tab.*';'"),
        (GOOD, {"tgt_col": 3}, "has 2 columns, so there is no column 3"),
        (URLS, {"src_col": 1, "tgt_col": 2}, "column 1 holds URLs and column 2 holds URLs.*--src-col 3 --tgt-col 4"),
        (URLS, {"src_col": 3, "tgt_col": 4, "score_col": 1}, "--score-col"),
        ("Tschüss\tBye\n".encode("latin-1"), {}, "1 of 1 lines are unusable.*UTF-8"),
        (GOOD.encode() * 49 + "Tschüss\tBye\n".encode("latin-1") * 51, {}, "51 of 100 lines.*encoding"),
        (GOOD * 49 + "no separator\n" * 51, {}, "51 of 100 lines.*separator"),
        ("a\t\n" * 3, {}, "empty on one side"),
        (GOOD.encode("utf-16")[:-1], {}, "not valid utf-16"),
        (b"\x89PNG" + bytes(50), {}, "not text"),
        (GOOD.replace("\n", "\r") * 2, {}, "CR alone"),
        (PACKED[:100], {}, "truncated"),
        (PACKED[:-4], {}, "truncated"),
        (PACKED[:-8] + bytes(8), {}, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_cause(work, content, options, cause):
    with pytest.raises(UserError, match=cause):
        read(work.write("a.tsv", content), **options)


def test_a_short_file_may_be_mostly_unusable(work):
    assert len(read(work.write("a.tsv", GOOD + "no separator\n" * 98)).rejects) == 98
