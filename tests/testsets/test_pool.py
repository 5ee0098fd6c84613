import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from bitextlake.base.errors import UserError
from bitextlake.checks.custom import TextRules
from bitextlake.corpus.files.finding import named_file
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.curation.ingest.pool import pool_rows
from bitextlake.formats.xlsx import workbook
from bitextlake.testsets.screening import own_faults
from tests.samples import PAIRS

ROWS = [{"text": '他说："好; 走吧, 快。"', "domain": "News"}, {"text": "第二句。", "domain": ""}]


def read(file, **options):
    found = pool_rows(named_file(str(file), options.get("encoding")), 0, "zh", PoolOptions(**options))
    return [{name: row[name] for name in ("text", "domain")} for row in found]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.tsv", 'Domain\tSentence\r\nNews \t他说："好; 走吧, 快。"\r\n\r\nDomain\tSentence\r\n\t第二句。', {}),
        ("a.txt", '他说："好; 走吧, 快。"\tNews\n第二句。\n', {"text_col": "1", "domain_col": "2"}),
        ("a.csv", '\ufeffMy pool\n\nzh;domain\n"他说：""好; 走吧, 快。""";News\n第二句。;\n', {}),
        (
            "a.csv",
            'body,kind\n"他说：""好; 走吧, 快。""",News\n第二句。\n'.encode("gb18030"),
            {"encoding": "gb18030", "text_col": "body", "domain_col": "kind"},
        ),
        ("a.csv", '"他说：""好; 走吧, 快。""";News\n第二句。;\n', {"text_col": "1", "domain_col": "2"}),
        ("a.tsv", 'source\tzh\tdomain\nXinhua\t他说："好; 走吧, 快。"\tNews\nXinhua\t第二句。\n', {}),
        ("a.tsv", '"text"\t"domain"\n"他说：""好; 走吧, 快。"""\t"News"\n"第二句。"\t""\n', {}),
        ("a.jsonl", f'{json.dumps(ROWS[0])}\n\n{{"domain": null, "text": "第二句。"}}\n', {}),
    ],
    ids=range(8),
)
def test_tables_as_people_save_them(work, name, content, options):
    assert read(work.write(name, content), **options) == ROWS


def test_parquet_xlsx_and_plain_text(work):
    pq.write_table(pa.Table.from_pylist(ROWS), work.folder / "a.parquet")
    sheet = work.write("a.xlsx", workbook({"text": 9, "domain": 9}, [list(row.values()) for row in ROWS]))
    assert read(work.folder / "a.parquet") == read(sheet) == ROWS
    assert read(work.write("news.txt", "一。\n\n二。"), domain_per_file=True) == [
        {"text": t, "domain": "news"} for t in ("一。", "二。")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "一\tNews\n二\tNews\n", "Give --text-col"),
        ("a.csv", "text,domain\na, b,News\n", "a.csv:2 has more columns than the header"),
        ("a.csv", b"text\n\xe9\n", "a.csv:2 is not valid UTF-8"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "a.jsonl:2 is not a JSON object"),
        ("a.jsonl", '{"text": ["a"]}\n', "holds lists"),
        ("a.parquet", b"PAR1", "not Parquet"),
    ],
)
def test_refusals(work, name, content, message):
    with pytest.raises(UserError, match=message):
        read(work.write(name, content))


def test_rows_of_several_sheets_have_ids_of_their_own(work):
    book = Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet["A1"], sheet["A2"] = "text", sheet.title
    book.save(work.folder / "a.xlsx")
    rows = pool_rows(named_file(str(work.folder / "a.xlsx"), None), 0, "zh", PoolOptions())
    assert [row["sentence_id"] for row in rows] == [2, 4]


def test_each_screen(work):
    texts = {
        "我们明天下午一起去图书馆看书。": None,
        "这个网站提供在线赌博服务和游戏。": "blocked",
        "今天" + "".join(map(chr, range(0x4E00, 0x4E40))): "too_long",
        "2021-03-04 12:30:55 / 13:45:10 电话": "meaningless",
        "首页 > 产品中心 > 新闻动态 > 联系我们": "meaningless",
        "哈哈哈哈哈哈哈哈哈哈哈哈": "meaningless",
        "": "meaningless",
        "谢谢你。": "too_short",
        "The bridge over the river is closed today.": "wrong_language",
    }
    rules = TextRules.read([str(work.write("block.txt", "赌博\n"))], [])
    assert own_faults(pa.array(texts), "zh", 60, rules).to_pylist() == list(texts.values())


@pytest.mark.parametrize(
    "content",
    [
        "```\n一句。\n二句。\n```\n",
        "```tsv\ntext\tid\n一句。\t1\n二句。\t2\n```",
        "```csv\nid,text\n1,一句。\n2,二句。\n```\n",
    ],
)
def test_a_markdown_fence_is_no_sentence(work, content):
    assert [row["text"] for row in read(work.write("a.txt", content))] == ["一句。", "二句。"]


def test_a_column_in_another_language_is_not_the_text(work):
    file = named_file(str(work.write("a.tsv", [("text", "translation"), *PAIRS])), None)
    for at, code in enumerate(("en", "de")):
        assert [row["text"] for row in pool_rows(file, 0, code, PoolOptions())] == [pair[at] for pair in PAIRS]


def test_json_strings_are_not_sentences(work):
    with pytest.raises(UserError, match="one object on each line"):
        read(work.write("a.jsonl", "".join(json.dumps(row["text"]) + "\n" for row in ROWS)))
