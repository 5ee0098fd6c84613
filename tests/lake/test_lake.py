import json
import shutil

import pytest
from deltalake import DeltaTable

from bitextlake.base.errors import ConflictError
from bitextlake.base.schema import FORMAT
from bitextlake.corpus.tables import PAIRS
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeReader
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import SliceRecord, State
from bitextlake.lake.table_log import TableLog
from tests.conftest import Workspace

INGEST = "ingest a.tsv --langs en-de --corpus a"
KEY = ("en-de", "a")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("lake"))
    work.write("a.tsv", "one\teins\nbad\n")
    work.run(INGEST)
    return work


@pytest.fixture
def work(original, tmp_path):
    shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
    return Workspace(tmp_path)


def opened(work):
    lake = Lake(locate(str(work.lake)))
    lake.refresh()
    return lake


def staged_again(lake):
    return lake.created("pairs").stage(LakeReader(lake).read(PAIRS, [KEY]))


def test_staleness_spreads_to_all_that_was_derived():
    state = State()
    for table, key, inputs in [
        ("pairs", KEY, []),
        ("pairs", ("en-fr", "a"), []),
        ("duplicates", KEY, ["pairs/en-de/a"]),
        ("verdicts", KEY, ["duplicates/en-de/a", "checks/en-de/a"]),
        ("overlap", ("en-de",), ["pairs/en-de/"]),
        ("overlap", ("en-fr",), ["pairs/en-fr/"]),
    ]:
        then = {name: state.fingerprint_of(name) for name in inputs}
        state.put([SliceRecord(table=table, key=key, fingerprint="first", inputs=then)])
    assert state.mark_stale() == []
    state.put([SliceRecord(table="pairs", key=KEY, fingerprint="changed")])
    assert {made.name for made in state.mark_stale()} == {"duplicates/en-de/a", "verdicts/en-de/a", "overlap/en-de"}


def test_a_run_that_dies_between_two_tables_is_finished_by_the_next(work, monkeypatch):
    commit = TableLog.commit

    def dying(self, entry):
        if self.schema.name == "rejects":
            raise KeyboardInterrupt
        return commit(self, entry)

    work.write("a.tsv", "two\tzwei\nthree\tdrei\n")
    with monkeypatch.context() as patch:
        patch.setattr(TableLog, "commit", dying)
        assert work.attempt(INGEST, "--replace").code == 130
    assert (work.rows("pairs", "src"), work.rows("rejects", "line")) == (["two", "three"], [2])
    assert work.rows("verdicts") == []

    work.run("export --langs en-de --out out.tsv")
    assert work.lines("out.tsv") == ["two\tzwei", "three\tdrei"]
    assert work.rows("rejects") == []
    assert work.rows("corpus_stats", "read", "kept") == [(2, 2)]


def test_work_on_an_input_that_has_since_changed_is_not_committed(work):
    slow, quick = opened(work), opened(work)
    inputs = {"pairs/en-de/a": slow.state.fingerprint_of("pairs/en-de/a")}
    planned = SliceRecord(table="duplicates", key=KEY, fingerprint="any", inputs=inputs)
    quick.commit([Change("pairs", [SliceRecord(table="pairs", key=KEY, fingerprint="new")], [])])
    with pytest.raises(ConflictError, match="is made from"):
        slow.commit([Change("duplicates", [planned], [])])
    with pytest.raises(ConflictError, match="changed pairs/en-de/a"):
        slow.commit([Change("pairs", [SliceRecord(table="pairs", key=KEY, fingerprint="newer")], [])])
    assert opened(work).state.fingerprint_of("pairs/en-de/a") == "new"


def test_two_runs_that_make_the_same_slice_do_not_double_it(work):
    lakes = [opened(work), opened(work)]
    staged = list(map(staged_again, lakes))
    for lake, files in zip(lakes, staged, strict=True):
        lake.commit([Change("pairs", [SliceRecord(table="pairs", key=KEY, fingerprint="same")], files)])
    assert work.rows("pairs", "src") == ["one"]


def test_a_newer_lake_is_refused(work):
    file = work.lake / "_bitextlake" / "state.json"
    file.write_text(json.dumps({"format": FORMAT + 1, "something": "new"}))
    for command in ("status", INGEST, "dedup"):
        assert f"has lake format {FORMAT + 1}" in work.refusal(command)


def test_a_newer_table_is_refused(work):
    DeltaTable(work.lake / "pairs").alter.set_table_properties(
        {"bitextlake.format": str(FORMAT + 1)}, raise_if_not_exists=False
    )
    assert f"has lake format {FORMAT + 1}" in work.refusal("sql", "SELECT * FROM pairs")
    assert f"has lake format {FORMAT + 1}" in work.refusal("ingest a.tsv --langs en-de --corpus b")


def test_tables_without_their_state_are_left_alone(work):
    shutil.rmtree(work.lake / "_bitextlake")
    assert "no _bitextlake/state.json" in work.refusal(INGEST)


def test_a_deleted_table_is_made_again(work):
    shutil.rmtree(work.lake / "verdicts")
    work.run(INGEST)
    assert work.rows("verdicts", "pair_id", "kept") == [(1, True)]


def test_a_removed_corpus_takes_its_findings_and_leaves_the_others(work):
    work.run("ingest a.tsv --langs en-de --corpus b")
    work.run("overlap")
    work.run("remove --langs de-en --corpus a")
    for table in ("pairs", "rejects", "verdicts", "corpus_stats"):
        assert work.rows(table, "corpus") == ["b"]
    assert work.rows("overlap") == []
    assert not [name for name in opened(work).state.slices if name.endswith("/a")]
    assert "no en-de corpus named a" in work.refusal("remove --langs en-de --corpus a")


def test_maintenance_frees_space_and_never_breaks_a_commit(work):
    work.run(INGEST.replace("a.tsv", str(work.write("b.tsv", "two\tzwei\n"))), "--append")
    running = opened(work)
    staged = staged_again(running)
    left = work.write("lake/_bitextlake/scratch/1000000000-dead/0.parquet", "")
    pairs, state = work.rows("pairs"), running.state.slices

    work.run("maintain --retain-hours 0")
    assert len(list(work.lake.glob("pairs/*/*/*.parquet"))) == 1
    assert (work.rows("pairs"), opened(work).state.slices) == (pairs, state)
    assert not left.exists()
    with pytest.raises(ConflictError, match="had not yet committed"):
        running.commit([Change("pairs", [state["pairs/en-de/a"]], staged)])
    assert work.rows("pairs") == pairs
    work.run("curate a.tsv b.tsv --langs en-de --corpus a --out out.tsv")
    assert work.lines("out.tsv") == ["one\teins", "two\tzwei"]
