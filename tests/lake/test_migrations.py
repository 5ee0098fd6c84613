"""A migration that rewrites rows. Those of the real formats are tested with lakes that their releases wrote."""

import itertools
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from bitextlake.base.errors import ConflictError, UserError
from bitextlake.base.schema import FORMAT
from bitextlake.engine.storage import local
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import migrations
from bitextlake.lake.lake import Change
from bitextlake.lake.state_store import StateStore
from bitextlake.lake.table_log import TableLog
from tests.conftest import ROOT
from tests.faults import driver
from tests.lake import next_format
from tests.lake.slices import as_format_1, delta, opened, put, staged, stored

MIGRATED = [("a", "1", 10), ("a", "2", 20), ("bücher", "3", 30)]
MOMENTS = 9


def fill(root):
    put(root, "a", 1, 2)
    lake = put(root, "bücher", 3)
    row = dict.fromkeys(["run_id", "job", "options", "outcome", "version"], "x")
    row |= {"fingerprints": {}, "table_versions": {}, "counts": {}}
    row |= dict.fromkeys(["started_at", "finished_at"], datetime.now(UTC))
    lake.commit([Change("runs", [], lake.stage_rows("runs", [row]))])
    return lake


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: next_format.install(monkeypatch.setattr, monkeypatch.setitem)


def rows(root, table, *columns):
    found = delta(root, table).to_pyarrow_dataset().to_table().to_pylist()
    return sorted(tuple(row[name] for name in columns) for row in found)


def check_migrated(root, expected=MIGRATED):
    lake = opened(root)
    assert rows(root, "failures", "corpus", "number", "weight") == expected
    assert rows(root, "runs", "job") == [("x!",)]
    assert (lake.find_damage(), lake.state.to_rewrite, lake.state.format) == ({}, [], next_format.NEXT)
    assert not any(record.stale for record in lake.state.slices.values())
    assert len(lake.files_to_read("failures", None)) == len({corpus for corpus, _, _ in expected})


def test_every_format_has_its_migration():
    assert list(migrations.MIGRATIONS) == list(range(2, FORMAT + 1))


def test_it_runs_by_itself_and_once(folder, upgrade):
    slices = fill(folder).state.slices
    upgrade()
    check_migrated(folder)
    migrated = stored(folder)
    assert (opened(folder).state.slices, stored(folder)) == (slices, migrated)
    assert delta(folder).schema().fields[2].metadata == {"comment": "New"}


def test_it_follows_the_earlier_ones_and_their_unfinished_commit(root, upgrade):
    as_format_1(root, staged(fill(root), "a", 5))
    upgrade()
    check_migrated(root, [("a", "5", 50), MIGRATED[2]])


def test_the_earlier_release_then_refuses_the_lake_even_in_the_middle_of_a_run(root):
    running = fill(root)
    changes = staged(running, "c", 4)
    with pytest.MonkeyPatch.context() as patch:
        next_format.install(patch.setattr, patch.setitem)
        opened(root)
    with pytest.raises(UserError, match="Upgrade bitextlake"):
        running.commit(changes)


@pytest.mark.parametrize("moment", range(1, MOMENTS + 2))
def test_it_is_cut_short_at_each_moment(root, upgrade, moment):
    fill(root)
    upgrade()
    moments = itertools.count(1)

    def die():
        if next(moments) == moment:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        driver.at_each_moment(die, patch.setattr)
        opened(root)
        assert moment > MOMENTS
    assert next(moments) == min(moment, MOMENTS) + 1
    check_migrated(root)


@pytest.mark.slow
@pytest.mark.parametrize("moment", range(1, MOMENTS + 1))
def test_its_driver_is_killed_at_each_moment(root, upgrade, moment):
    fill(root)
    command = [sys.executable, "-m", "tests.lake.next_format", root.path, str(moment)]
    assert subprocess.run(command, cwd=ROOT).returncode == -signal.SIGKILL
    upgrade()
    check_migrated(root)


@pytest.mark.parametrize("step", [(StateStore, "mark_complete"), (StateStore, "save"), (TableLog, "commit")])
def test_two_drivers_migrate_it_once_even_without_the_lock(root, upgrade, before, monkeypatch, step):
    fill(root)
    upgrade()
    monkeypatch.setattr(local._SystemLock, "acquire", lambda _: None)
    before(*step, 0, lambda: opened(root))
    with suppress(ConflictError):
        opened(root)
    check_migrated(root)


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_read_only_lake_says_what_it_needs(root, upgrade, before, make_read_only, is_begun):
    fill(root)
    upgrade()
    if is_begun:
        before(TableLog, "commit", 1, sys.exit)
        with pytest.raises(SystemExit):
            opened(root)
    make_read_only()
    with pytest.raises(UserError, match=r"is read-only, and its table \w+ has to be migrated"):
        opened(root)


@pytest.mark.parametrize("way_out", ["restore", "forget"])
def test_a_damaged_table_waits_until_it_is_mended(tmp_path, upgrade, way_out):
    root = locate(str(tmp_path))
    log = fill(root).log("failures")
    file = log.location(log.files([("en-de", "bücher")])[0])
    content = file.read_bytes()
    file.delete()
    upgrade()
    with pytest.raises(UserError, match="failures/en-de/bücher"):
        opened(root)
    if way_out == "restore":
        file.write_bytes(content)
        check_migrated(root)
    else:
        opened(root, admits_damage=True).forget_damaged()
        check_migrated(root, MIGRATED[:2])
