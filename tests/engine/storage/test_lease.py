import threading
from contextlib import ExitStack

import pytest

from bitextlake.base.errors import ConflictError
from bitextlake.engine.storage import lease
from bitextlake.engine.storage.locate import locate
from bitextlake.engine.storage.s3 import S3Location


@pytest.fixture
def lock(bucket, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT", 0.02)
    monkeypatch.setattr(lease, "POLL", 0.02)
    return locate(f"{bucket.uri}/lock")


def test_a_failed_heartbeat_is_told_and_the_next_ones_follow(lock, monkeypatch, capsys):
    write, failures, beats = S3Location.write_bytes, [OSError("no route")] * 2, threading.Semaphore(0)

    def flaky(self, content):
        if failures:
            raise failures.pop()
        write(self, content)
        beats.release()

    monkeypatch.setattr(S3Location, "write_bytes", flaky)
    with lock.lock() as held:
        signs = set()
        for _ in range(4):
            assert beats.acquire(timeout=30)
            signs.add(lock.children()[0].read_bytes())
        held.confirm()
    assert len(signs) > 1
    assert capsys.readouterr().err.count("could not be renewed. Trying again. no route") == 1


def test_a_waiter_waits_for_as_long_as_the_heart_beats(lock, monkeypatch):
    """The waiter's clock gains most of an expiry at each heartbeat, and none in between."""
    beats, events, now = threading.Semaphore(0), [], [0.0]
    read = S3Location.read_bytes
    seen = set()

    def read_and_tick(self):
        content = read(self)
        if content not in seen:
            seen.add(content)
            now[0] += 0.9 * lease.EXPIRY
            beats.release()
        return content

    def second():
        with lock.lock():
            events.append("second")

    monkeypatch.setattr(S3Location, "read_bytes", read_and_tick)
    monkeypatch.setattr(lease, "monotonic", lambda: now[0])
    waiter = threading.Thread(target=second)
    with lock.lock():
        waiter.start()
        for _ in range(5):
            assert beats.acquire(timeout=30)
        events.append("first")
    waiter.join(30)
    assert events == ["first", "second"]


def test_a_dead_holder_loses_the_lease(lock, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY", 0.1)
    (lock / "000000000007").write_bytes(b"12")
    with lock.lock():
        assert [file.name for file in lock.children()] == ["000000000008"]


def test_a_silent_holder_learns_that_it_lost_the_lease_and_frees_nobody_elses(lock, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT", 1000)
    monkeypatch.setattr(lease, "EXPIRY", 0.1)
    first_holder = ExitStack()
    first = first_holder.enter_context(lock.lock())
    with lock.lock() as second:
        with pytest.raises(ConflictError, match="lost the lock"):
            first.confirm()
        first_holder.close()
        second.confirm()
        assert lock.children()[-1].read_bytes() != b"free"
