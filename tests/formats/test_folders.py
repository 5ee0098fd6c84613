"""Which files of a folder are read, and which go together."""

import gzip
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bitextlake.base.errors import UserError
from bitextlake.corpus.files.finding import data_files
from bitextlake.corpus.files.left_out import announce, summary
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.engine.storage.locate import locate
from tests.formats.test_tmx import OK, document, tagged, unit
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


def left_out(*paths, langs="en-de"):
    return find_inputs(InputOptions(files=list(map(str, paths)), langs=langs)).left_out


def test_a_memory_is_read_under_any_name(work):
    files = [work.write(f"data/{name}", document(unit(OK[0]))) for name in ("a.tmx", "tm.xml")]
    assert read(*files).texts == read(work.folder / "data").texts == [OK, OK]


@pytest.mark.parametrize("name", ["to-be-checked.tsv", "as-is.tsv", "my-it-notes.txt", "license.tsv"])
def test_plain_words_in_a_name_leave_nothing_out(work, name):
    work.write(f"data/{name}", PAIRS)
    assert read(work.folder / "data").texts == PAIRS


def test_a_name_of_plain_words_may_still_be_a_language_pair(work):
    work.write("data/a.tsv", PAIRS)
    work.write(
        "data/web-it-no.tsv", [("Domani pomeriggio andiamo in biblioteca con i nostri amici.", "Vi går i morgen.")]
    )
    assert read(work.folder / "data").texts == PAIRS


STRAYS = {
    "notes.txt": "Checked on Monday.\nTo do:\tthe rest\nAsk about the licence.\n",
    "config.json": '{\n  "seed": 1\n}\n',
    "README.md": "# Pairs\n",
    "index.xml": "<cesAlign/>",
    "vectors.npy": bytes(100),
    "nothing.tsv": "",
    "nothing.tsv.gz": gzip.compress(b""),
    "nothing.en": "",
    "nothing.de": "",
    ".hidden.tsv": "a\tb\n",
    "web.en-fr.tsv": "Yes\tOui\n",
    "french.tmx": document(tagged("fr")),
    "template.pot": 'msgid "a"\nmsgstr ""\n',
}


@pytest.mark.parametrize("how", ["folder", "pattern", "zip"])
def test_every_file_is_read_or_named(work, how):
    work.write("data/a.tsv", PAIRS)
    for name, content in STRAYS.items():
        work.write(f"data/{name}", content)
    pq.write_table(pa.table({"en": pa.array([], pa.string())}), work.folder / "data/shard.parquet")
    with zipfile.ZipFile(work.folder / "data.zip", "w") as archive:
        for file in (work.folder / "data").iterdir():
            archive.write(file, file.name)
    path = work.folder / {"folder": "data", "pattern": "data/*", "zip": "data.zip"}[how]
    assert read(path).texts == PAIRS
    assert sorted(file.path.rpartition("/")[2] for file in left_out(path)) == sorted([*STRAYS, "shard.parquet"])
    said = "\n".join(summary(left_out(path)))
    assert all(name in said for name in STRAYS)
    assert "shard.parquet: empty." in said


def test_hidden_folders_and_lakes_are_named(work):
    for name in ("a.tsv", "_old/a.tsv", "lake/_bitextlake/a.tsv"):
        work.write(f"data/{name}", PAIRS)
    assert summary(left_out(work.folder / "data")) == ["Leaving out _old/: hidden.", "Leaving out lake/: a lake."]


@pytest.mark.parametrize(
    ("name", "content"), [("half.en", "Yes\n"), ("b.tsv", "no tab\n"), ("b.tar", bytes(257) + b"ustar")], ids=range(3)
)
def test_what_should_hold_pairs_and_does_not_is_refused(work, name, content):
    work.write("data/a.tsv", PAIRS)
    work.write(f"data/{name}", content)
    with pytest.raises(UserError, match=name):
        read(work.folder / "data")


def test_thousands_are_counted_and_listed_in_a_file(work, capsys):
    with zipfile.ZipFile(work.folder / "data.zip", "w") as archive:
        archive.writestr("a.tsv", "Yes\tJa\n")
        for number in range(2000):
            archive.writestr(f"{number}/notes.txt", "Nothing here.")
    announce(left_out(work.folder / "data.zip"), locate(str(work.folder / "list.tsv")))
    said = capsys.readouterr().err
    assert said.startswith("Leaving out 0/notes.txt, 1/notes.txt")
    assert "and 1,980 more (1,980 .txt)" in said
    assert len(said) < 800
    assert len((work.folder / "list.tsv").read_text().splitlines()) == 2000


def test_other_roles_name_what_they_leave_out(work, capsys):
    work.write("data/a.txt", "A sentence.\n")
    work.write("data/README.md", "# Sentences\n")
    assert [file.name for file in data_files([str(work.folder / "data")], None)] == ["a.txt"]
    assert "Leaving out README.md" in capsys.readouterr().err


def test_sides_in_two_variants(work):
    for code, text in (("en", "Library"), ("zh_CN", "图书馆"), ("zh_TW", "圖書館")):
        work.write(f"data/ui.{code}", f"{text}\n")
    assert read(work.folder / "data", langs="en-zh-TW").texts == [("Library", "圖書館")]
    assert read(work.folder / "data/ui.zh_CN", langs="en-zh").texts == [("Library", "图书馆")]
    with pytest.raises(UserError, match="several variants of zh"):
        read(work.folder / "data", langs="en-zh")
