"""Commits under stalls, deaths and damage to the state, on each kind of storage."""

import errno
import json
from contextlib import nullcontext, suppress
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.schema import FORMAT
from bitextlake.engine.pieces import stream
from bitextlake.engine.storage import lease, local
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import LakeReader, state_store, upkeep
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state_store import StateStore
from bitextlake.lake.table_log import TableLog
from tests.engine.storage.remote_lake import copy_files
from tests.lake.slices import as_format_1, contents, delta, opened, put, staged, stored

STEPS = {
    "checking its files": (TableLog, "lost", 0),
    "saving the state": (StateStore, "save", 0),
    "looking at the first table": (TableLog, "commit", 0),
    "writing the first table": (TableLog, "_make_next_version", 0),
    "writing the second table": (TableLog, "_make_next_version", 1),
    "marking it complete": (StateStore, "mark_complete", 0),
}


@pytest.fixture
def weak_lock(monkeypatch):
    """A lease runs out at once. On a disk the lock holds nobody back, as on a network drive without locks."""
    monkeypatch.setattr(lease, "HEARTBEAT", 1000)
    monkeypatch.setattr(lease, "EXPIRY", -1)
    monkeypatch.setattr(local._SystemLock, "acquire", lambda _: None)


def die():
    raise KeyboardInterrupt


def generations(root):
    return (root / "_bitextlake/state").children()


@pytest.mark.usefixtures("weak_lock")
@pytest.mark.parametrize("step", STEPS)
def test_a_stalled_holder_puts_no_old_rows_back(folder, before, step):
    slow = put(folder, "a", 1)
    changes = staged(slow, "a", 2)
    before(*STEPS[step], lambda: put(folder, "a", 3))
    is_too_late = step in ("checking its files", "saving the state")
    with pytest.raises(ConflictError, match="lock") if is_too_late else nullcontext():
        slow.commit(changes)
    assert contents(folder) == {"a": [3]}
    assert delta(folder).version() == (2 if is_too_late else 3)


@pytest.mark.usefixtures("weak_lock")
def test_a_stall_that_outlasts_all_kept_generations(root, before, monkeypatch):
    monkeypatch.setattr(state_store, "KEPT_GENERATIONS", 2)
    slow = put(root, "a", 1)
    changes = staged(slow, "b", 9)
    before(StateStore, "save", 0, lambda: [put(root, "a", number) for number in (2, 3, 4)])
    with pytest.raises(ConflictError, match="took over"):
        slow.commit(changes)
    assert (contents(root), len(generations(root))) == ({"a": [4]}, 2)


@pytest.mark.usefixtures("weak_lock")
def test_a_holder_that_lost_its_lease_publishes_nothing(bucket, before):
    root, published = locate(f"{bucket.uri}/lake"), []
    slow = put(root, "a", 1)
    changes = staged(slow, "b", 2)
    before(TableLog, "lost", 0, lambda: put(root, "a", 3))
    with pytest.raises(ConflictError, match="lost the lock"):
        slow.commit(changes, lambda: published.append(True))
    assert not published


@pytest.mark.parametrize("step", STEPS)
def test_a_commit_that_is_cut_short_happens_wholly_or_not_at_all(root, before, step):
    lake = put(root, "a", 1)
    changes = staged(lake, "a", 2)
    before(*STEPS[step], die)
    with pytest.raises(KeyboardInterrupt):
        lake.commit(changes)
    assert contents(root) == {"a": [1 if step in ("checking its files", "saving the state") else 2]}


@pytest.mark.parametrize("content", [None, b"", b'{"format": 2, "slices": {"fail', b"{}", b"\xff\x00", b"[]"])
def test_either_copy_of_the_state_is_enough(root, content, capsys):
    put(root, "a", 1)
    for number, file in enumerate([lambda: root / "_bitextlake/state.json", lambda: generations(root)[-1]], 2):
        file().delete() if content is None else file().write_bytes(content)
        put(root, "b", number)
        assert contents(root) == {"a": [1], "b": [number]}
    assert capsys.readouterr().err.count("state.json is damaged or missing") == 1


def test_an_earlier_state_is_trusted_only_where_the_tables_agree(folder, capsys):
    put(folder, "a", 1)
    put(folder, "b", 2)
    put(folder, "b", 3)
    for file in (folder / "_bitextlake/state.json", generations(folder)[-1]):
        file.write_bytes(file.read_bytes()[:100])
    for _ in range(2):
        with pytest.raises(UserError, match=r"recorded for \w+/en-de/b\. .*--forget-damaged"):
            opened(folder)
    assert "Going back from generation 3 to 2" in capsys.readouterr().err
    assert opened(folder, admits_damage=True).forget_damaged() == ["duplicates/en-de/b", "failures/en-de/b"]
    put(folder, "b", 4)
    assert contents(folder) == {"a": [1], "b": [4]}


def test_an_old_copy_of_all_the_state_does_not_hide_newer_tables(root):
    lake = opened(root)
    lake.commit(staged(lake, "a", 1)[:1])
    old = {file: file.read_bytes() for file, _ in lake.private.files()}
    lake.commit(staged(lake, "a", 1)[1:])
    lake.private.delete()
    for file, content in old.items():
        file.write_bytes(content)
    with pytest.raises(UserError, match="duplicates/en-de/a"):
        opened(root)
    opened(root, admits_damage=True).forget_damaged()
    put(root, "a", 5)
    assert contents(root) == {"a": [5]}


def test_with_every_state_damaged_the_lake_is_refused(root):
    put(root, "a", 1)
    for file in (root / "_bitextlake/state.json", *generations(root)):
        file.write_bytes(b"?")
    with pytest.raises(UserError, match="no earlier generation"):
        opened(root)


def test_a_lake_of_format_1_opens_and_is_marked_by_its_first_commit(root):
    put(root, "bücher", 1, 2)
    as_format_1(root)
    unread = stored(root)
    assert (contents(root), stored(root)) == ({"bücher": [1, 2]}, unread)
    assert upkeep.merge_small_files(opened(root), "failures") == 0
    put(root, "bücher", 3)
    assert contents(root) == {"bücher": [3]}
    assert json.loads((root / "_bitextlake/state.json").read_bytes())["format"] == FORMAT


def test_the_journal_of_a_lake_of_format_1_is_finished(root):
    as_format_1(root, staged(put(root, "a", 1), "a", 2))
    assert contents(root) == {"a": [2]}
    put(root, "a", 3)
    assert contents(root) == {"a": [3]}


@pytest.mark.parametrize(
    "harm", [lambda root: (root / "failures").delete(), lambda root: delta(root).delete("pair_id=1")]
)
def test_damage_from_before_the_upgrade_is_noticed(root, harm):
    put(root, "a", 1, 2)
    as_format_1(root)
    harm(root)
    with pytest.raises(UserError, match="failures/en-de/a"):
        opened(root)


@pytest.mark.parametrize("step", [None, "looking at the first table", "writing the second table"])
def test_a_read_only_lake_is_read_whole_and_left_alone(root, before, make_read_only, step):
    lake = put(root, "a", 1)
    changes = staged(lake, "a", 2)
    if step:
        before(*STEPS[step], die)
    with suppress(KeyboardInterrupt):
        lake.commit(changes)
    (root / "_bitextlake/lock").delete()
    unread = stored(root)
    make_read_only()
    assert contents(root) == {"a": [2]}
    for write in (lambda lake: lake.commit(changes), lambda lake: staged(lake, "b", 1), Lake.forget_damaged):
        with pytest.raises(UserError, match="is read-only"):
            write(opened(root))
    assert stored(root) == unread


def test_a_key_that_may_only_read_opens_a_lake(work, bucket):
    put(locate(f"{bucket.uri}/lake"), "a", 1)
    settings = work.folder / "conf/spark-defaults.conf"
    settings.write_text(settings.read_text().replace("access.key test", "access.key reader"))
    root = locate(f"{bucket.uri}/lake")
    assert contents(root) == {"a": [1]}
    with pytest.raises(UserError, match="is read-only"):
        put(root, "a", 2)


def test_a_disk_without_hard_links(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(local.os, "link", refuse)
    monkeypatch.setattr(local, "_has_hard_links", {})
    put(root, "a", 1)
    put(root, "a", 2)
    assert (contents(root), root.delta_options()) == ({"a": [2]}, {"allow_unsafe_rename": "true"})
    assert not generations(root)[-1].create_if_absent(b"late")


def test_a_lake_moves_to_another_storage_and_back(root, folder, tmp_path):
    put(root, "a", 1)
    copy_files(root, folder)
    put(folder, "b", 2)
    copy_files(folder, back := locate(str(tmp_path / "back")))
    put(back, "c", 3)
    assert contents(back) == {"a": [1], "b": [2], "c": [3]}


def test_a_commit_in_between_does_not_hide_that_staged_files_are_gone(folder):
    lake = put(folder, "a", 1)
    changes = staged(lake, "b", 2)
    assert upkeep.delete_unused_files(opened(folder), "failures", 1) == 0
    assert upkeep.delete_unused_files(opened(folder), "failures", 0) == 1
    lake.commit(staged(lake, "c", 3))
    with pytest.raises(ConflictError, match="had not yet committed"):
        lake.commit(changes)
    assert contents(folder) == {"a": [1], "c": [3]}


@pytest.mark.usefixtures("weak_lock")
@pytest.mark.parametrize("step", ["saving the state", "looking at the first table"])
def test_a_stalled_maintain_deletes_nothing_that_was_committed_meanwhile(root, before, step):
    lake, refusals = put(root, "a", 1), []
    changes = staged(lake, "b", 2)

    def attempt(action):
        try:
            action()
        except ConflictError:
            refusals.append(step)

    before(*STEPS[step], lambda: attempt(lambda: lake.commit(changes)))
    attempt(lambda: upkeep.delete_unused_files(opened(root), "failures", 0))
    assert len(refusals) == 1
    assert contents(root) == {"a": [1]} | ({"b": [2]} if step == "saving the state" else {})


def test_a_run_whose_input_files_were_merged_and_deleted_commits_nothing(tmp_path):
    root = locate(str(tmp_path))
    lake = put(root, "a", 1, 2)
    rows = LakeReader(lake).read_whole("failures")
    assert upkeep.merge_small_files(opened(root), "failures") == 2
    upkeep.delete_unused_files(opened(root), "failures", 0)
    changes = staged(lake, "b", rows.count() + 10)
    with pytest.raises(ConflictError, match="was reading"):
        lake.commit(changes)


def test_a_dead_runs_files_that_another_program_vacuumed_are_not_committed(root, before):
    lake = put(root, "a", 1)
    changes = staged(lake, "a", 2, 3)
    before(TableLog, "commit", 0, die)
    with pytest.raises(KeyboardInterrupt):
        lake.commit(changes)
    lake.log("failures").location(changes[0].files[0]).delete()
    with pytest.raises(UserError, match="failures/en-de/a"):
        opened(root)
    assert delta(root).to_pyarrow_dataset().to_table()["pair_id"].to_pylist() == [3]


def test_workers_read_merged_files_as_they_read_our_own(root):
    lake, name = opened(root), "runs"
    row = dict.fromkeys(["run_id", "job", "options", "outcome", "version"], "x") | {"fingerprints": {"a": "b"}}
    row |= {"table_versions": {}, "counts": {"n": 1}} | dict.fromkeys(["started_at", "finished_at"], datetime.now(UTC))
    lake.commit([Change(name, [], lake.stage_rows(name, [row]) + lake.stage_rows(name, [row]))])
    lake.commit(staged(lake, "a", 1, 2))
    for table in map(lake.table, (name, "failures")):
        own = pa.Table.from_batches(stream(table.pieces(table.files())))
        assert upkeep.merge_small_files(lake, table.schema.name) == 2
        merged = pa.Table.from_batches(stream(table.pieces(table.files())))
        assert merged.schema.types == own.schema.types
        assert sorted(map(str, merged.to_pylist())) == sorted(map(str, own.to_pylist()))


def test_upkeep_leaves_one_file_and_a_checkpoint(folder):
    put(folder, "bücher+", 7)
    lake = put(folder, "bücher+", 1, 2, 3)
    for name in ("failures", "duplicates"):
        assert upkeep.merge_small_files(lake, name) == 3
        assert upkeep.delete_unused_files(lake, name, 0) == 4
        assert upkeep.delete_unused_files(lake, name, 0) == 0
        upkeep.shorten_log(lake, name)
    assert [file.name.startswith("part-") for file, _ in (folder / "failures").files()].count(True) == 1
    assert (folder / "failures/_delta_log/_last_checkpoint").exists()
    assert contents(folder) == {"bücher+": [1, 2, 3]}
    put(folder, "bücher+", 4)
    assert contents(folder) == {"bücher+": [4]}
