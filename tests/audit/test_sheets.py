import csv
import io

import pytest
from openpyxl import load_workbook

from bitextlake.audit.audits import Item
from bitextlake.audit.scheme import load_scheme
from bitextlake.audit.sheets import as_sheet, for_keops, labels_in, returned_rows
from bitextlake.base.errors import UserError
from bitextlake.corpus.files.finding import named_file

SCHEME = load_scheme("paper")
TEXTS = [
    ("=1+1", "<script>alert(1)</script>"),
    ('She said "no", twice.', "007"),
    ("Same.", "Gleich."),
    ("Same.", "Gleich."),
]
BATCH = [Item(f"i{at}", "web", at, src, tgt) for at, (src, tgt) in enumerate(TEXTS)]
EXPECTED = {"i0": ("MA", ["NR"]), "i1": ("LQ", []), "i3": ("RT", ["PR"])}


def read(file):
    rows = returned_rows(named_file(str(file), None), SCHEME, {}, None)
    return {item: (found.label, found.flags) for item, found in labels_in(rows, file.name, BATCH, SCHEME).items()}


def filled(**cells):
    book = load_workbook(io.BytesIO(as_sheet(BATCH, SCHEME, "en-de")))
    for cell, value in ({"D2": "ma ", "E2": "X", "D3": "Low quality", "D5": "RT", "F5": 1} | cells).items():
        book.active[cell] = value
    return book


def saved(work, book):
    book.save(work.folder / "a.xlsx")
    return work.folder / "a.xlsx"


def test_text_stays_text_in_the_sheet():
    sheet = filled().active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("B2", "C2", "C3")] == [
        ("=1+1", "s"),
        (TEXTS[0][1], "s"),
        ("007", "s"),
    ]


def test_a_sheet_that_was_sorted_or_saved_as_csv(work):
    book = filled(A9="Total", D9="3 done", H2="ask about this")
    book.active.move_range("A4:G4", rows=3)
    assert read(saved(work, book)) == EXPECTED
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(book.active.iter_rows(values_only=True))
    assert read(work.write("a.csv", "\ufeff" + text.getvalue())) == EXPECTED


@pytest.mark.parametrize("quoting", [True, False])
def test_an_export_of_keops(work, quoting):
    assert for_keops(BATCH).decode().split("\n")[:2] == ["Source text\tTarget text", "\t".join(TEXTS[0])]
    labels = [
        ("MA", "not_running_text: 1; offensive_or_porn: 0"),
        ("LQT", ""),
        ("P", ""),
        ("RT", "offensive_or_porn: 1"),
    ]
    rows = [
        ["Source", "Target 1", "Source lang", "Target lang", "Evaluation", "Description", "Evaluation details", "Time"]
    ]
    rows += [
        [*texts, "en", "de", label, "", details, "4"] for texts, (label, details) in zip(TEXTS, labels, strict=True)
    ]
    cells = [['"{}"'.format(c.replace('"', '""')) if quoting and " " in c else c for c in row] for row in rows]
    assert read(work.write("task.tsv", "\ufeff" + "".join("\t".join(row) + "\n" for row in cells))) == EXPECTED


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"D3": "OK"}, "a.xlsx:3 has the unknown label 'OK'"),
        ({"C3": 7}, "a.xlsx:3 is not one of this annotator's pairs"),
        ({"A2": "i1"}, "a.xlsx:2 is not one of"),
        ({"E3": "maybe"}, "under NR"),
        ({"B6": "Same.", "C6": "Gleich."}, "a.xlsx:6 repeats"),
    ],
)
def test_a_changed_row_is_named(work, cells, message):
    with pytest.raises(UserError, match=message):
        read(saved(work, filled(**cells)))
