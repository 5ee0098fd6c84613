"""A format is one new file in formats/."""

from tests.later_release import run_with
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


def test_one_file_adds_a_reader_and_a_writer(work):
    text = "".join(f"{en} => {de}\n" for en, de in PAIRS)
    work.write("a.arr", text + "no arrow\n")
    work.write("b.tsv", text)
    work.write("c.txt", "1 => eins\n" + text)
    *ingests, refused, _, ingest_help, export_help = run_with(
        work,
        "bitextlake.formats",
        FORMAT,
        "ingest a.arr --langs en-de --corpus named",
        "ingest b.tsv --format arrows --langs en-de --corpus asked",
        "ingest c.txt --langs en-de --corpus recognised",
        "ingest a.arr --src-col 2 --langs en-de --corpus refused",
        "export --langs en-de --corpus named --out out.arr",
        "ingest --help",
        "export --help",
    )

    for corpus, ingest in zip(("named", "asked", "recognised"), ingests, strict=True):
        assert ingest.code == 0, ingest.err
        rows = [row for row in work.rows("pairs") if row["corpus"] == corpus]
        assert [(row["src"], row["tgt"]) for row in rows][-len(PAIRS) :] == PAIRS
    assert work.rows("rejects", "corpus", "reason") == [("named", "syntax")]
    assert "Reading a.arr as pairs with arrows." in ingests[0].err
    assert "a.arr is pairs with arrows, which has no columns to choose." in refused.err
    assert (work.folder / "out.arr").read_text() == text
    assert "arrows|" in ingest_help.out
    assert ".arr," in export_help.out
