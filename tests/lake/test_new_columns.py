"""A column that one release has in its schemas, and another has not."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from bitextlake.base.errors import UserError
from bitextlake.base.schema import schemas
from bitextlake.corpus.tables import FAILURES
from bitextlake.engine.pieces import stream
from bitextlake.engine.session import engine
from bitextlake.lake import LakeReader, upkeep
from bitextlake.lake.lake import Change
from tests.conftest import ROOT
from tests.lake.slices import contents, delta, opened, put, stored
from tests.samples import PAIRS

KEY = ("en-de", "a")
REASONS = "  reasons ARRAY<STRING> NOT NULL"
NEW = f"  weight DOUBLE COMMENT 'How much',\n  tags ARRAY<STRING> COMMENT 'Any',\n{REASONS}"
MIXED = [(1, None, None), (2, 0.5, ["new"])]


def add_row(root):
    """The slice keeps its old file, and gets one that has the new columns."""
    lake = opened(root)
    row = {"lang_pair": "en-de", "corpus": "a", "pair_id": 2, "reasons": [], "weight": 0.5, "tags": ["new"]}
    files = [*lake.log("failures").files(), *lake.stage_rows("failures", [row])]
    lake.commit([Change("failures", [lake.state.slices["failures/en-de/a"]], files)])


@pytest.fixture
def mixed(root, redefine):
    put(root, "a", 1)
    redefine("failures", REASONS, NEW)
    add_row(root)
    return root


def values(rows):
    return sorted((row["pair_id"], row["weight"], row["tags"]) for row in rows)


def by_workers(reader, monkeypatch):
    monkeypatch.setattr(type(engine()), "can_read", lambda *_: False)
    return reader.read(FAILURES, [KEY]).collect()


READERS = {
    "the engine": lambda reader, _: reader.read(FAILURES, [KEY]).collect(),
    "workers": by_workers,
    "pieces": lambda reader, _: pa.Table.from_batches(
        batch.select(["pair_id", "weight", "tags"]) for batch in stream(reader.pieces(FAILURES, [KEY]))
    ).to_pylist(),
    "look_up": lambda reader, _: [row for n in (1, 2) for row in reader.look_up(FAILURES, [KEY], "pair_id", n).rows],
    "delta-rs": lambda reader, _: delta(reader.root).to_pyarrow_dataset().to_table().to_pylist(),
}


@pytest.mark.every_engine
@pytest.mark.parametrize("way", READERS)
def test_old_files_read_as_null_beside_new_ones_and_after_a_merge(mixed, way, monkeypatch):
    assert values(READERS[way](LakeReader(opened(mixed)), monkeypatch)) == MIXED
    assert upkeep.merge_small_files(opened(mixed), "failures") == 2
    assert values(READERS[way](LakeReader(opened(mixed)), monkeypatch)) == MIXED
    assert opened(mixed).find_damage() == {}


@pytest.mark.every_engine
def test_the_new_column_alone_has_a_value_for_every_row(mixed):
    reader = LakeReader(opened(mixed))
    batches = stream(reader.pieces(FAILURES, [KEY]), ["weight"])
    assert sorted(str(value) for batch in batches for value in batch["weight"].to_pylist()) == ["0.5", "None"]
    assert [reader.read(FAILURES, [KEY]).where(test).count() for test in ("weight IS NULL", "weight > 0")] == [1, 1]


def test_any_commit_gives_every_table_its_new_columns(root, redefine):
    put(root, "a", 1)
    redefine("failures", REASONS, NEW)
    opened(root).amend(lambda state: None)
    comments = {field.name: field.metadata["comment"] for field in delta(root).schema().fields}
    assert (comments["weight"], comments["tags"], contents(root)) == ("How much", "Any", {"a": [1]})


def test_a_read_only_lake_reads_as_null_and_is_left_alone(root, redefine, make_read_only):
    put(root, "a", 1)
    redefine("failures", REASONS, NEW)
    make_read_only()
    unread, reader = stored(root), LakeReader(opened(root))
    assert values(reader.read_whole("failures").collect()) == MIXED[:1]
    assert (reader.delta_folder("failures"), stored(root)) == (None, unread)


def test_an_earlier_release_ignores_the_column_and_keeps_its_values(mixed, redefine):
    redefine("failures", NEW, REASONS)
    reader = LakeReader(put(mixed, "b", 3, 4))
    assert "weight" not in reader.read(FAILURES, [KEY]).columns
    assert "weight" not in reader.look_up(FAILURES, [KEY], "pair_id", 2).rows[0]
    assert upkeep.merge_small_files(opened(mixed), "failures") == 4
    assert values(READERS["delta-rs"](reader, None)) == [*MIXED, (3, None, None), (4, None, None)]


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (f"  weight DOUBLE NOT NULL COMMENT 'New',\n{REASONS}", "weight is absent in .* and double not null in this"),
        ("  reasons STRING NOT NULL", "reasons is list<.*> not null in .* and string not null in this"),
        ("  reasons ARRAY<STRING>", "reasons is list<.*> not null in .* and list<.*> in this"),
        ("  causes ARRAY<STRING>", "reasons is list<.*> not null in .* and absent in this"),
    ],
)
def test_any_other_change_without_a_migration_is_refused(root, redefine, new, said):
    put(root, "a", 1)
    redefine("failures", REASONS, new)
    for use in (lambda lake: LakeReader(lake).pieces(FAILURES, [KEY]), lambda lake: lake.created("failures")):
        with pytest.raises(UserError, match=f"The column {said} bitextlake, which has no migration"):
            use(opened(root))


def test_steps_that_do_not_know_a_column_write_null_and_nothing_goes_stale(work, redefine):
    command = "curate web.tsv --langs en-de --corpus web --no-fuzzy --out out.tsv"
    work.write("web.tsv", [*PAIRS, PAIRS[0], ("Wait 7 days.", "Warte 9 Tage."), ("one column",)])
    work.run(command)
    tables, exported = [*work.versions(), "runs"], work.lines("out.tsv")
    for name in schemas():
        redefine(name, "(\n", "(\n  added STRING COMMENT 'New',\n")
    work.run(command)
    assert set(work.rows("runs", "outcome")[-4:]) == {"skipped"}
    assert all(DeltaTable(work.lake / name).schema().fields[-1].name == "added" for name in tables)
    work.run(command.replace("web.tsv", str(work.write("more.tsv", PAIRS[:1]))), "--append")
    assert work.lines("out.tsv") == exported
    assert {value for name in tables for value in work.rows(name, "added")} == {None}
    assert json.loads(work.run("sql --format jsonl", "SELECT count(added) a, count(*) n FROM checks")) == {
        "a": 0,
        "n": 6,
    }
    assert "Damaged" not in work.run("status")


@pytest.mark.slow
def test_sql_on_spark_has_the_column_before_and_after_the_table_gains_it(root, redefine):
    driver = (
        "import sys; from bitextlake.base.schema import Schema, schemas; from bitextlake.app.cli import main; "
        "schemas()['failures'] = Schema('failures', sys.argv[1]); main(sys.argv[2:])"
    )

    def query():
        command = [sys.executable, "-c", driver, schemas()["failures"].statement, "sql", "SELECT * FROM failures"]
        command += ["--engine", "spark", "--format", "jsonl", "--lake", root.path]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        rows = list(map(json.loads, done.stdout.splitlines()))
        assert list(rows[0]) == [column.name for column in schemas()["failures"].columns]
        return values(rows)

    put(root, "a", 1)
    redefine("failures", REASONS, NEW)
    assert query() == MIXED[:1]
    add_row(root)
    assert query() == MIXED
