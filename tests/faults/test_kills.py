"""A pipeline over a changed input, in a lake that holds its results for the old one."""

import json
import random
import shutil
import signal
import subprocess
import sys

import pytest

from bitextlake.engine.storage import lease
from bitextlake.engine.storage.locate import locate
from tests.conftest import Workspace
from tests.engine.storage.remote_lake import downloaded, with_lake_at
from tests.faults import driver
from tests.samples import PAIRS

pytestmark = pytest.mark.slow

TABLES = ("pairs", "rejects", "checks", "failures", "duplicates", "verdicts", "corpus_stats")
OLD = [PAIRS[0], PAIRS[0], ("Wait 7 days.", "Warte 9 Tage."), ("one column",)]
NEW = [("a column",), PAIRS[1], ("Wait 1 day.", "Warte 2 Tage."), PAIRS[2], PAIRS[1]]
STEPS = [
    {"ingest": {"files": "web.tsv", "langs": "en-de", "corpus": "web", "replace": True}},
    "check",
    {"dedup": {"fuzzy": False}},
    {"export": {"langs": "en-de", "out": "out.tsv"}},
]
KILLS = 10
DERIVED = ("checks", "failures", "duplicates", "verdicts")  # These are empty while they are stale.
UNDECIDED = dict.fromkeys(["failed_checks", "duplicates", "kept"])


def contents(work):
    copy = downloaded(work)
    return {table: copy.rows(table) for table in TABLES} | {"export": work.lines("out.tsv")}


def copy_of(work, folder):
    shutil.copytree(work.folder, folder, dirs_exist_ok=True)
    return Workspace(folder)


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("before"))
    work.write("p.yaml", json.dumps({"steps": STEPS}))
    work.write("web.tsv", OLD)
    work.run("run p.yaml")
    work.write("web.tsv", NEW)
    return work


@pytest.fixture(scope="module")
def clean(before, tmp_path_factory):
    """What a run without a fault gives, and how many moments it has."""
    work, moments = copy_of(before, tmp_path_factory.mktemp("clean")), []
    with pytest.MonkeyPatch.context() as patch:
        driver.at_each_moment(lambda: moments.append(1), patch.setattr)
        work.run("run p.yaml")
    return contents(work), len(moments)


def check_recovery(work, old, new):
    for name, rows in contents(work).items():
        if name == "corpus_stats":  # Until there are verdicts, it has sizes alone.
            assert rows in (old[name], new[name], [], [new[name][0] | UNDECIDED])
        else:
            assert rows in (old[name], new[name]) or (name in DERIVED and not rows), name
    if work.attempt("export --langs en-de --out probe.tsv").code == 0:
        assert work.lines("probe.tsv") in (old["export"], new["export"])
    work.run("run p.yaml")
    assert contents(work) == new


@pytest.mark.parametrize("store", ["local", "s3"])
@pytest.mark.parametrize("part", [pytest.param(0, marks=pytest.mark.short), *range(1, KILLS)])
def test_the_driver_is_killed(before, clean, tmp_path, request, monkeypatch, store, part):
    """The moments are cut into ten stretches, and one is drawn from each."""
    new, moments = clean
    moment = random.Random(part).randint(part * moments // KILLS + 1, (part + 1) * moments // KILLS)
    work = copy_of(before, tmp_path)
    if store == "s3":
        work = with_lake_at(work, locate(f"{request.getfixturevalue('bucket').uri}/lake"))
        monkeypatch.setattr(lease, "EXPIRY", 0.5)
    command = [sys.executable, driver.__file__, "kill", str(moment), "run", "p.yaml", "--lake", work.lake]
    assert subprocess.run(command, cwd=tmp_path).returncode == -signal.SIGKILL
    check_recovery(work, contents(before), new)


def test_a_write_fails_halfway(before, clean, tmp_path):
    """The input fits the limit on file size, but its pairs with their hashes do not."""
    work = copy_of(before, tmp_path)
    letters = str.maketrans("0123456789", "abcdefghij")
    work.write("web.tsv", [(str(number).translate(letters),) * 2 for number in range(200_000)])
    command = [sys.executable, driver.__file__, "limit", str(3 * 2**20), "run", "p.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "\tat " not in done.stderr
    assert contents(work) == contents(before)
    assert work.rows("runs", "outcome")[-1] == "failed"
    work.write("web.tsv", NEW)
    check_recovery(work, contents(before), clean[0])
