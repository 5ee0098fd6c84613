import gzip

import pytest
from openpyxl import load_workbook

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction, language
from bitextlake.corpus.files.finding import named_file
from bitextlake.engine.storage.locate import locate
from bitextlake.testsets.handover import files_for, read_returned
from bitextlake.testsets.returns import check_translations, references_from
from bitextlake.testsets.tables import CANDIDATES
from bitextlake.text.slips import slipped
from tests.samples import PAIRS

SOURCES = ["=1+1 is <b>not</b> a _x0041_ formula & stays text.", *(source for source, _ in PAIRS)]
TARGETS = ["Das bleibt ein Text & ist keine Formel.", *(target for _, target in PAIRS)]
LINES = [
    {"line": at, "text": text, "domain": "news", "topic": "", "url": "", "date": "2020"}
    for at, text in enumerate(SOURCES, 1)
]


def exported(work, name):
    key = CANDIDATES.key("en-de", "hard", "en-de")
    for file, content in files_for(locate(str(work.folder / name)), key, lambda: LINES).items():
        file.write_bytes(content())
    return work.folder / name


def references(*paths):
    return references_from(
        [read_returned(named_file(str(p), None), Direction("en", "de"), 4, None) for p in paths], SOURCES
    )


def filled(work, name, edit=lambda sheet: None, rows=range(4)):
    book = load_workbook(exported(work, name))
    assert (book.active["B2"].data_type, book.active["C2"].number_format) == ("s", "@")
    for at in rows:
        book.active.cell(at + 2, 3, TARGETS[at])
    edit(book.active)
    book.save(work.folder / name)
    return work.folder / name


def test_a_sheet_with_a_title_and_its_rows_moved(work):
    def edit(sheet):
        sheet.move_range("A2:G2", rows=6)
        sheet["A3"], sheet["C4"] = 2.0, TARGETS[2].replace(" und", "\nund")
        sheet.insert_rows(1, 2)
        sheet["A1"] = "Job 17"

    assert references(filled(work, "a.xlsx", edit)) == [TARGETS]


def test_parts_are_joined_and_whole_files_are_references(work):
    assert references(filled(work, "a.xlsx", rows=[0, 1]), filled(work, "b.xlsx", rows=[1, 2, 3])) == [TARGETS]
    text = work.write("c.txt", "\ufeff" + "\r\n".join([*TARGETS[::-1], "", ""]))
    assert references(filled(work, "d.xlsx"), text) == [TARGETS, TARGETS[::-1]]


def test_xliff_as_a_translation_tool_returns_it(work):
    content = exported(work, "a.xlf").read_text()
    for target in TARGETS:
        first, rest = target.replace("&", "&amp;").split(" ", 1)
        marked = f'<target><mrk mtype="seg">{first}</mrk><mrk mtype="seg">{rest}<ph>code</ph></mrk></target>'
        content = content.replace(
            '<target state="needs-translation" />', f"{marked}<alt-trans><target>x</target></alt-trans>", 1
        )
    assert references(work.write("b.xlf", content)) == [TARGETS]
    with pytest.raises(UserError, match="target language fr"):
        references(work.write("c.xlf", content.replace('target-language="de"', 'target-language="fr"')))
    with pytest.raises(UserError, match="have none: 1, 2, 3, 4"):
        references(work.folder / "a.xlf")


@pytest.mark.parametrize("deleted", ['mtype="x-sdl-deleted" sdl:revid="1"', 'mtype="x-mq-tc" mq:tctype="del"'])
def test_tracked_deletions_are_not_part_of_a_returned_translation(work, deleted):
    content = exported(work, "a.sdlxliff").read_text()
    for target in TARGETS:
        marked = f'<mrk {deleted}>Bahn</mrk><mrk mtype="x-sdl-added">{target.replace("&", "&amp;")}</mrk>'
        content = content.replace('translation" />', f'translation"><mrk mtype="seg">{marked}</mrk></target>', 1)
    assert references(work.write("b.sdlxliff", content)) == [TARGETS]
    with pytest.raises(UserError, match="unit 1 has a fault of syntax"):
        references(work.write("c.sdlxliff", content.replace("&amp;", "&")))


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("C3", " ", "have none: 2"),
        ("B3", "Other.", "a.xlsx:3 has another source"),
        ("A3", "9", "id '9'"),
        ("A3", "1", "second time"),
    ],
)
def test_a_damaged_sheet_is_refused(work, cell, value, message):
    with pytest.raises(UserError, match=message):
        references(filled(work, "a.xlsx", lambda sheet: sheet.__setitem__(cell, value)))


def test_text_must_have_every_line_and_be_a_translation(work):
    with pytest.raises(UserError, match="has 3 lines, but the set has 4"):
        references(work.write("a.txt", "\n".join(TARGETS[1:])))
    with pytest.raises(UserError, match="still the source: 2"):
        check_translations(SOURCES, [TARGETS[0], SOURCES[1], *TARGETS[2:]], "de")
    with pytest.raises(UserError, match="not in fr"):
        check_translations(SOURCES, TARGETS, "fr")


@pytest.mark.parametrize("code", ["src.eng", "ref.isl", "ref.arb", "ref.lao"])
def test_slipped_lines_are_found_in_real_translations(data, code):
    sides = [
        gzip.decompress((data / f"ntrex/newstest2019-{c}.txt.gz").read_bytes()).decode() for c in ("ref.zho-CN", code)
    ]
    sources, texts = zip(
        *(pair for pair in zip(*(side.split("\r\n") for side in sides), strict=True) if 5 < len(pair[0]) <= 60),
        strict=True,
    )
    assert slipped(sources, texts) is None
    with pytest.raises(UserError, match="bear no relation"):
        check_translations(sources[:100], texts[200:300], language(code[4:]))
    assert slipped(sources, [*texts[:500], *texts[501:540], "x", *texts[540:]]) == pytest.approx((501, 539), abs=8)


def test_a_draft_does_not_stand_in_for_a_translation_that_copies_its_source(work):
    rows = [("id", "source", "translation", "draft"), *((at, en, en, de) for at, (en, de) in enumerate(PAIRS, 2))]
    returned = read_returned(named_file(str(work.write("a.tsv", rows)), None), Direction("en", "de"), 4, None)
    assert [row[-1] for row in returned] == [en for en, _ in PAIRS]


def test_xliff_in_nb_is_a_translation_into_no(work):
    unit = '<trans-unit id="1"><source>Hello</source><target>Hei</target></trans-unit>'
    file = work.write("a.xlf", f'<xliff version="1.2"><file target-language="nb-NO"><body>{unit}</body></file></xliff>')
    assert [row[-1] for row in read_returned(named_file(str(file), None), Direction("en", "no"), 1, None)] == ["Hei"]
