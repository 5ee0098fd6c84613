import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.base.errors import UserError
from bitextlake.formats import lines
from tests.conftest import Workspace
from tests.reading import read


def read_sides(work, src, tgt, **options):
    return read(src=work.write("a.en", src), tgt=work.write("a.de", tgt), **options)


@pytest.mark.parametrize(
    ("src", "tgt", "texts", "faults"),
    [
        ("one\rmore\ntwo\n", "eins mehr\nzwei\n", [("one more", "eins mehr"), ("two", "zwei")], []),
        ("\ufeffone\r\ntwo\r\n", "eins\nzwei", [("one", "eins"), ("two", "zwei")], []),
        ("a\u2028b\u0085c\n", "x\n", [("a b c", "x")], []),
        ("a\n\nc\n", "A\nB\n\n", [("a", "A")], [(2, "empty"), (3, "empty")]),
        ("Name\tAge\n", "Ime\tStarost\n", [("Name Age", "Ime Starost")], []),
        (b"ok\ncaf\xe9\nlast\n", "gut\nKaffee\nletzte\n", [("ok", "gut"), ("last", "letzte")], [(2, "encoding")]),
        ("a\n&nbsp;\xad\n", "A\nB\n", [("a", "A")], [(2, "empty")]),
    ],
)
def test_cases(work, src, tgt, texts, faults):
    found = read_sides(work, src, tgt)
    assert (found.texts, found.faults) == (texts, faults)


def test_a_reject_names_the_file_at_fault_and_keeps_both_lines(work):
    [reject] = read_sides(work, "ok\ncoffee\n", b"gut\nCaf\xe9\n").rejects
    assert (reject["file"], reject["raw"]) == ("a.de", b"coffee\nCaf\xe9")


def test_the_raw_text_is_kept_only_where_it_differs_and_follows_the_stored_order(work):
    pairs = read_sides(work, "Tom &amp; Jerry\r\n", "Cat and mouse\r\n", langs="de-en").pairs
    assert [(p["src"], p["raw_src"], p["tgt"], p["raw_tgt"]) for p in pairs] == [
        ("Cat and mouse", None, "Tom & Jerry", "Tom &amp; Jerry")
    ]


def test_unequal_files_are_refused_with_both_counts(work):
    with pytest.raises(UserError, match=r"a\.en has 3 lines but a\.de has 2 lines"):
        read_sides(work, "a\nb\nc\n", "A\nB\n")
    with pytest.raises(UserError, match=r"a\.en has 2 lines but a\.de has 900,000 lines"):
        read_sides(work, "a\nb\n", gzip.compress(b"line\n" * 900_000))


def test_lines_stay_in_step_past_an_endless_one(work):
    found = read_sides(work, b"one\n" + b"x" * 5_000_000 + b"\nthree\n", "eins\nzwei\ndrei\n")
    assert (found.texts, found.faults) == ([("one", "eins"), ("three", "drei")], [(2, "too_long")])
    assert len(found.rejects[0]["raw"]) == lines.MAX_LINE_BYTES


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=1, max_size=30), st.integers(4, 64))
def test_lines_stay_in_step_whatever_the_block_size(tmp_path_factory, lengths, block_bytes):
    expected = [(f"s{n}{'é' * a}", f"t{n}{'x' * b}") for n, (a, b) in enumerate(lengths)]
    src, tgt = ("\r\n".join(side) for side in zip(*expected, strict=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", block_bytes)
        found = read_sides(Workspace(tmp_path_factory.mktemp("step")), "\ufeff" + src, tgt + "\n")
    assert found.texts == expected
    assert [pair["line"] for pair in found.pairs] == list(range(1, len(expected) + 1))
