"""Which files of a folder are read, and which go together."""

import pytest

from bitextlake.errors import UserError
from tests.reading import read
from tests.samples import PAIRS


@pytest.mark.parametrize(
    "stray", ["Thumbs.db", "desktop.ini", "dataset_dict.json", "INFO", "en-fr/train.tsv", "eng-fra.tsv"]
)
def test_what_is_left_out(work, stray):
    work.write("data/en-de/train.tsv", PAIRS)
    work.write(f"data/{stray}", "Yes\tOui\n")
    assert read(work.folder / "data").texts == PAIRS


def test_tables_are_read_whatever_their_names_suggest(work):
    names = ["authors.tsv", "info.en-de.tsv", "web-en.tsv", "part.aa", "part.ab"]
    for name in names:
        work.write(f"data/{name}", PAIRS)
    assert read(work.folder / "data").texts == PAIRS * len(names)


def test_serbo_croatian_is_not_a_shell_script(work):
    work.write("data/Books.en-sh.en", "Yes\n")
    work.write("data/Books.en-sh.sh", "Da\n")
    work.write("data/get.en-sh.py", "pass\n")
    assert read(work.folder / "data", langs="en-sh").texts == [("Yes", "Da")]


def test_two_tables_are_not_paired_by_their_names(work):
    english, german = work.write("web.en", PAIRS), work.write("web.de", PAIRS)
    with pytest.raises(UserError, match="--format tsv"):
        read(german)
    assert read(german, format="tsv").texts == PAIRS
    assert len(read(src=english, tgt=german).pairs) == len(PAIRS)
