"""What other programs do to the tables."""

import shutil

import pytest
from deltalake import DeltaTable, write_deltalake

from bitextlake.base.errors import UserError
from tests.conftest import Workspace
from tests.lake.slices import contents, delta, opened, put, staged
from tests.samples import PAIRS

INGEST = "ingest web.tsv --langs en-de --corpus web"
TESTSET = "ingest test.tsv --langs en-de --corpus news --role test"
EXPORT = "export --langs en-de --out out.tsv"
HARMS = {
    "delete": lambda table: table.delete("corpus = 'a' AND pair_id = 1"),
    "empty": lambda table: table.delete("corpus = 'a'"),
    "update": lambda table: table.update({"pair_id": "7"}, predicate="corpus = 'a' AND pair_id = 1"),
    "append": lambda table: write_deltalake(
        table, table.to_pyarrow_dataset().to_table().sort_by("pair_id")[:1], mode="append"
    ),
}


@pytest.fixture
def root(root):
    put(root, "a", 1, 2)
    put(root, "b", 3, 4)
    return root


def tidy(root):
    table = delta(root)
    assert table.optimize.compact()["numFilesRemoved"]
    table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)


def expire_log(root):
    table = delta(root)
    table.create_checkpoint()
    for version in range(table.version()):
        (root / f"failures/_delta_log/{version:020d}.json").delete()


@pytest.mark.parametrize("harm", HARMS)
def test_changed_rows_are_named_and_a_restore_mends_them(root, harm):
    running = opened(root)
    changes = staged(running, "c", 5)
    HARMS[harm](delta(root))
    for use in (lambda: opened(root), lambda: running.commit(changes)):
        with pytest.raises(UserError, match=r"recorded for failures/en-de/a\. .* to version 2,"):
            use()
    delta(root).restore(2)
    running.commit(changes)
    assert contents(root) == {"a": [1, 2], "b": [3, 4], "c": [5]}


@pytest.mark.parametrize("is_log_gone", [False, True])
def test_optimize_and_vacuum_do_no_harm(root, is_log_gone):
    tidy(root)
    if is_log_gone:
        expire_log(root)
    assert opened(root, admits_damage=True).find_damage() == {}
    put(root, "a", 5)
    assert contents(root) == {"a": [5], "b": [3, 4]}


@pytest.mark.parametrize(("harm", "is_log_gone"), [("update", False), ("delete", True)])
def test_they_hide_no_change(root, harm, is_log_gone):
    HARMS[harm](delta(root))
    tidy(root)
    if is_log_gone:
        expire_log(root)
    with pytest.raises(UserError, match=r"recorded for failures/en-de/a\."):
        opened(root)


def test_a_table_from_an_older_copy_is_noticed(root, tmp_path):
    shutil.copytree(tmp_path / "lake/failures", tmp_path / "old")
    put(root, "b", 5, 6)
    (root / "failures").delete()
    shutil.copytree(tmp_path / "old", tmp_path / "lake/failures")
    with pytest.raises(UserError, match=r"recorded for failures/en-de/b\. .* from a copy"):
        opened(root)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("damage"))
    work.write("web.tsv", [*PAIRS, PAIRS[0], ("one column",)])
    work.write("test.tsv", PAIRS[1:2])
    for command in (INGEST, TESTSET, "dedup --no-fuzzy"):
        work.run(command)
    return work


@pytest.fixture
def work(original, tmp_path):
    shutil.copytree(original.folder, tmp_path, dirs_exist_ok=True)
    return Workspace(tmp_path)


def check_export(work):
    work.run(EXPORT)
    assert work.lines("out.tsv") == ["\t".join(pair) for pair in (PAIRS[0], PAIRS[2])]
    assert "Damaged" not in work.run("status")


def test_a_lake_without_its_test_sets_exports_nothing(work):
    (work.lake / "testsets").rename(work.folder / "aside")
    for command in (EXPORT, "maintain"):
        assert "The table testsets is missing, and the lake recorded testsets/en-de/news" in work.refusal(command)
    assert "Damaged: The table testsets is missing" in work.run("status")
    assert not (work.folder / "out.tsv").exists()
    (work.folder / "aside").rename(work.lake / "testsets")
    check_export(work)


def test_deleted_pairs_are_named_and_can_be_read_again(work):
    DeltaTable(work.lake / "pairs").delete("pair_id = 1")
    status = work.run("status")
    assert "Damaged: The table pairs does not have the rows that the lake recorded for pairs/en-de/web" in status
    assert "current" not in status
    assert "--forget-damaged" in work.refusal(EXPORT)
    assert "Emptied pairs/en-de/web, rejects/en-de/web." in work.run("maintain --forget-damaged")
    assert work.rows("pairs") == work.rows("duplicates") == []
    assert "It holds no corpus" in work.run("status")
    work.run(INGEST)
    work.run("dedup --no-fuzzy")
    check_export(work)


def test_lost_findings_are_asked_for_and_not_taken_as_never_made(work):
    next(work.lake.glob("duplicates/*/*/*.parquet")).unlink()
    assert "duplicates/en-de/web" in work.run("status")
    work.run("maintain --forget-damaged")
    assert "bitextlake dedup" in work.refusal(EXPORT)
    work.run("dedup --no-fuzzy")
    check_export(work)


def test_changed_verdicts_are_made_again(work):
    DeltaTable(work.lake / "verdicts").update({"kept": "true"})
    assert "recorded for verdicts/en-de/web" in work.attempt(EXPORT).err
    check_export(work)
