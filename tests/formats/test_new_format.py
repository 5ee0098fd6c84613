"""A format is one new file in formats/."""

import subprocess
import sys

from tests.samples import PAIRS

FORMAT = """
from bitextlake.formats import lines
from bitextlake.formats.items import Entry, EntryReader
from bitextlake.formats.reader import Reason
from bitextlake.formats.writers import Writer


class ArrowsReader(EntryReader):
    name, title, extensions = "arrows", "pairs with arrows", ("arr",)

    @classmethod
    def recognises(cls, head):
        return head.startswith(b"1 => ")

    def entries(self, streams, names):
        for line in lines.one_by_one(streams[0]):
            src, arrow, tgt = line.decode().partition(" => ")
            yield Entry(line, src, tgt) if arrow else Entry(line, reason=Reason.SYNTAX)


class ArrowsWriter(Writer):
    suffix = ".arr"

    def write(self, pairs):
        self.write_joined(pairs["src"], " => ", pairs["tgt"], "\\n")
"""

DRIVER = """
import sys
from contextlib import suppress

import bitextlake.formats

bitextlake.formats.__path__.append("added")
from bitextlake.app.cli import main

for command in sys.argv[1:]:
    print(f"$ {command}")
    with suppress(SystemExit):
        main(command.split())
"""


def test_one_file_adds_a_reader_and_a_writer(work):
    text = "".join(f"{en} => {de}\n" for en, de in PAIRS)
    work.write("added/arrows.py", FORMAT)
    work.write("a.arr", text + "no arrow\n")
    work.write("b.tsv", text)
    work.write("c.txt", "1 => eins\n" + text)
    commands = [
        "ingest a.arr --langs en-de --corpus named",
        "ingest b.tsv --format arrows --langs en-de --corpus asked",
        "ingest c.txt --langs en-de --corpus recognised",
        "ingest a.arr --src-col 2 --langs en-de --corpus refused",
        "export --langs en-de --corpus named --out out.arr",
        "ingest --help",
        "export --help",
    ]
    result = subprocess.run(
        [sys.executable, "-c", DRIVER, *commands], cwd=work.folder, capture_output=True, text=True, check=True
    )

    for corpus in ("named", "asked", "recognised"):
        rows = [row for row in work.rows("pairs") if row["corpus"] == corpus]
        assert [(row["src"], row["tgt"]) for row in rows][-len(PAIRS) :] == PAIRS, result.stderr
    assert work.rows("rejects", "corpus", "reason") == [("named", "syntax")]
    assert "Reading a.arr as pairs with arrows." in result.stderr
    assert "a.arr is pairs with arrows, which has no columns to choose." in result.stderr
    assert (work.folder / "out.arr").read_text() == text
    ingest_help, export_help = result.stdout.split("$ ")[-2:]
    assert "arrows|" in ingest_help
    assert ".arr," in export_help
