"""Hadoop's client, on a scheme that the package has no special knowledge of."""

import gzip
import random
import threading
import time

import pytest

from bitextlake.storage import lease
from bitextlake.storage.locate import locate
from tests.conftest import Workspace


@pytest.fixture
def remote(spark, tmp_path):
    """A viewfs URI that leads to tmp_path."""
    host = f"m{random.getrandbits(40):x}"
    spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{host}.link./data", tmp_path.as_uri())
    return f"viewfs://{host}/data"


def test_streams(remote, tmp_path):
    content = random.Random(0).randbytes(20_000_000)
    file = locate(f"{remote}/deep/a.bin")
    file.write_bytes(b"old")
    file.write_bytes(content)
    assert (tmp_path / "deep" / "a.bin").read_bytes() == file.read_bytes() == content
    with file.open() as stream:
        stream.seek(-10, 2)
        assert stream.read() == content[-10:]
    assert (file.parent.children(), file.stat().size) == ([file], len(content))
    file.parent.delete()
    assert (file.stat(), file.parent.children()) == (None, [])


def test_input_lake_and_export_at_uris(remote, tmp_path):
    work = Workspace(tmp_path)
    work.write("a.tsv.gz", gzip.compress(b"one\teins\ntwo\tzwei\n"))
    work.lake = f"{remote}/lake"
    work.run(f"ingest {remote}/a.tsv.gz --langs en-de --corpus a")
    work.run(f"export --langs de-en --out {remote}/out.tsv")
    assert work.lines("out.tsv") == ["eins\tone", "zwei\ttwo"]
    assert Workspace(tmp_path).rows("pairs", "src") == ["one", "two"]


def test_an_unknown_scheme_is_the_users_mistake(spark, work):
    assert 'No FileSystem for scheme "nope"' in work.refusal("ingest nope://host/a.tsv --langs en-de --corpus a")


@pytest.fixture
def lock(remote, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT", 0.1)
    monkeypatch.setattr(lease, "EXPIRY", 1.5)
    return locate(f"{remote}/lock")


def test_a_living_holder_keeps_the_lease_past_its_expiry(lock):
    events = []

    def second():
        with lock.lock():
            events.append("second")

    waiter = threading.Thread(target=second)
    with lock.lock():
        waiter.start()
        time.sleep(2 * lease.EXPIRY)
        events.append("first")
    waiter.join(30)
    assert events == ["first", "second"]


def test_a_dead_holder_loses_the_lease(lock):
    (lock / "000000000007").write_bytes(b"12")
    with lock.lock():
        assert [file.name for file in lock.children()] == ["000000000008"]
