import csv
import io

import openpyxl
import pytest

from bitextlake.base.errors import UserError
from tests.reading import read
from tests.samples import PAIRS

TABLE = [("English", "German"), *PAIRS]


def saved(rows, delimiter=",", ending="\r\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


SAVED = {
    "plain.csv": saved(TABLE),
    "bom.csv": saved(TABLE).encode("utf-8-sig"),
    "semicolons.csv": saved(TABLE, ";"),
    "declared.csv": "sep=;\r\n" + saved(TABLE, ";"),
    "mac.csv": saved(TABLE, ending="\r"),
    "quoted.csv": saved(TABLE, quoting=csv.QUOTE_ALL),
    "titled.csv": saved([("Texts, to check", ""), ("Exported", "today"), ("", ""), *TABLE], ";"),
    "gaps.csv": saved([*TABLE[:2], ("", ""), (), *TABLE[2:], *[("", "")] * 300]),
    "indented.csv": saved([("", *row, "") for row in TABLE]),
    "unicode.csv": saved(TABLE, "\t").encode("utf-16"),
    "wrapped.csv": saved([TABLE[0], *((en.replace(" ", "\n", 1), de) for en, de in PAIRS)]),
    "notepad.tsv": "".join(f"{en}\t{de}\r\n" for en, de in TABLE).encode("utf-16"),
    "big-endian.txt": ("\ufeff" + "".join(f"{en}\t{de}\r\n" for en, de in PAIRS)).encode("utf-16-be"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(work, name):
    found = read(work.write(name, SAVED[name]))
    assert found.texts == PAIRS
    assert {reason for _, reason in found.faults} <= {"header", "blank"}


def test_a_windows_code_page_is_named_and_can_be_given(work):
    file = work.write("a.csv", saved(TABLE, ";").encode("cp1252"))
    with pytest.raises(UserError, match="--encoding cp1252"):
        read(file)
    assert read(file, encoding="cp1252").texts == PAIRS


def test_a_spreadsheets_tab_separated_text_is_not_read_with_its_quotes(work):
    file = work.write("a.txt", saved(TABLE, "\t"))
    with pytest.raises(UserError, match="--format csv"):
        read(file)
    assert read(file, format="csv").texts == PAIRS
    assert read(file, format="tsv").texts[1][0].startswith('"She said ""good')


def test_broken_rows(work):
    assert read(work.write("a.csv", "en,de\nYes,Ja\nYes, please,Ja bitte\nAlone\n")).faults[1:] == [
        (3, "columns"),
        (4, "empty"),
    ]
    with pytest.raises(UserError, match="starts at line 3"):
        read(work.write("b.csv", 'en,de\nYes,Ja\n"Hi,Hallo\nSay "no",Nein\n'))


def test_a_workbook(work):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    for title, rows in {
        "One": [["Title"], [], ["n", "de", "en"], [1, "Ja_x000D_\nbitte", "Yes"], [2, 42, 42]],
        "Two": TABLE,
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(work.folder / "a.xlsx")
    found = read(work.folder / "a.xlsx")
    assert found.texts == [("Yes", "Ja bitte"), ("42", "42"), *PAIRS]
    assert [(pair["file"], pair["line"]) for pair in found.pairs[1:3]] == [("a.xlsx#One", 5), ("a.xlsx#Two", 2)]
    with pytest.raises(UserError, match="truncated"):
        read(work.write("cut.xlsx", (work.folder / "a.xlsx").read_bytes()[:-100]))


def test_line_breaks_in_a_spreadsheets_tab_separated_cells(work):
    file = work.write("a.txt", saved([TABLE[0], ("Yes\nplease", "Ja\nbitte")], "\t"))
    with pytest.raises(UserError, match="--format csv"):
        read(file)
    assert read(file, format="csv").texts == [("Yes please", "Ja bitte")]
