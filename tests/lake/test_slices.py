import re

import pytest

from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import schemas
from bitextlake.lake import Facts, Table
from tests.conftest import ROOT

SOURCES = {file: file.read_text("utf-8") for folder in ("src", "jobs") for file in (ROOT / folder).rglob("*.py")}


def test_every_table_with_slices_has_types():
    typed = {name for text in SOURCES.values() for name in re.findall(r'= Table\("(\w+)"', text)}
    assert typed == {name for name, schema in schemas().items() if schema.partition_columns}


def test_a_key_must_have_the_tables_partition_columns():
    with pytest.raises(TypeError, match="partition columns of scores"):
        Table("scores", CorpusKey, Facts)


def test_facts_and_keys_are_read_by_name():
    assert [file.name for file, text in SOURCES.items() if ".details" in text and file.parent.name != "lake"] == []
    assert [file.name for file, text in SOURCES.items() if re.search(r"\bkey\[[-\d:]", text)] == []
