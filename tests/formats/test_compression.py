import bz2
import gzip
import lzma
import random

import pyarrow as pa
import pytest

from bitextlake.base.errors import UserError
from tests.reading import read

LINE = b"Yes\tJa\n"


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_every_member_is_read_or_the_file_is_refused(work, compress):
    assert len(read(work.write("a.tsv", compress(b"") + compress(LINE) * 2)).pairs) == 2
    damaged = b"?" + compress(random.Random(0).randbytes(300_000))[1:]
    with pytest.raises(UserError, match="damaged"):
        read(work.write("b.tsv", compress(LINE) + damaged))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
@pytest.mark.parametrize("damage", [lambda m: b"?" + m[1:], lambda m: m[:8] + b"??" + m[10:-3], lambda m: m[:1]])
def test_a_small_last_member_that_is_damaged(work, compress, damage):
    with pytest.raises(UserError, match=r"damaged|truncated"):
        read(work.write("a.tsv", compress(LINE * 300) + damage(compress(LINE * 40))))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_zeros_after_a_member_are_padding(work, compress):
    assert len(read(work.write("a.tsv", (compress(LINE) + bytes(8)) * 2)).pairs) == 2


def test_zstd_may_start_with_a_skippable_frame(work):
    assert len(read(work.write("a.zst", b"\x50\x2a\x4d\x18\x04" + bytes(7) + zstd(LINE))).pairs) == 1


@pytest.mark.parametrize("content", [gzip.compress(gzip.compress(LINE)), b"7z\xbc\xaf\x27\x1c\x00\x04"], ids=range(2))
def test_other_packing_is_named(work, content):
    with pytest.raises(UserError, match="Unpack it first"):
        read(work.write("a.tsv", content))
