import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bitextlake.base.errors import UserError
from tests.reading import read


def json_lines(work, rows):
    return work.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize(
    "column",
    [
        pa.array([1], pa.timestamp("ns", "UTC")),
        pa.array([2**60], pa.timestamp("us")),
        pa.array([2**30], pa.date32()),
        pa.array([[(datetime.date(2020, 1, 1), "a")]], pa.map_(pa.date32(), pa.string())),
        pa.array([{"bytes": b"\x89PNG"}]),
    ],
    ids=range(5),
)
def test_other_parquet_columns_cost_no_pair(work, column):
    texts = {"en": pa.array(["Yes"], pa.large_string()), "de": pa.array(["Ja"]).dictionary_encode()}
    pq.write_table(pa.table({**texts, "other": column}), work.folder / "a.parquet")
    assert read(work.folder / "a.parquet").texts == [("Yes", "Ja")]


def test_a_side_in_bytes_must_be_text(work):
    pq.write_table(pa.table({"en": [b"Yes", b"caf\xe9"], "de": ["Ja", "Kaffee"]}), work.folder / "a.parquet")
    assert read(work.folder / "a.parquet").faults == [(2, "encoding")]


def test_nan_and_lists_are_not_texts(work):
    found = read(json_lines(work, [{"en": en, "de": "Ja"} for en in ("Yes", float("nan"), ["Yes"])]))
    assert found.faults == [(2, "empty"), (3, "language")]


def test_a_field_that_the_first_rows_lack(work):
    rows = [{"en": "Yes", "de": "Ja"}] * 1500 + [{"en": "No", "de": "Nein", "score": 0.5}]
    assert read(json_lines(work, rows)).pairs[-1]["publisher_score"] == 0.5


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"en": ["Yes", "No"], "de": ["Ja", "Nein"]}, "holds lists"),
        ({"id": "x1", "en": "Good morning"}, "does not name both"),
        ({"translation": {"eng": "Good morning", "fra": "Bonne journée"}}, "does not name both"),
    ],
)
def test_refusals(work, row, message):
    with pytest.raises(UserError, match=message):
        read(json_lines(work, [row]))


def test_a_field_for_the_origin_is_not_the_source(work):
    rows = [{"en": "Good morning", "other": "Guten Morgen", "source": "web"}]
    assert read(json_lines(work, rows)).texts == [("Good morning", "Guten Morgen")]
