import threading

from bitextlake.base import progress


def test_long_work_reports_on_standard_error(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL", 0.01)
    asked = threading.Event()
    with progress.working("ingest"), progress.working("reading", lambda: asked.set() or "40%"):
        assert asked.wait(10)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "] ingest: reading 40%\n" in printed.err
