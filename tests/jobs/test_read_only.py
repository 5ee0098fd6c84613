"""A lake whose files may not be written, as a process of its own meets it."""

import ctypes
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from bitextlake.base.errors import UserError
from bitextlake.lake import scratch
from tests.samples import PAIRS

COMMANDS = """
import shlex, sys
from bitextlake.app.cli import run_command

for command in sys.argv[1:]:
    run_command([*shlex.split(command), "--json"])
"""


def obey_permissions():
    """Root ignores them only while it has the capability CAP_DAC_OVERRIDE, which this takes from the new process."""
    drop_from_bounding_set, dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0) == 0


def test_it_can_be_looked_at_and_exported(work):
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", PAIRS))
    work.run("ingest --langs en-de --corpus test --role test", work.write("test.tsv", PAIRS[:1]))
    (work.folder / "tmp").mkdir()
    files = {path: path.stat().st_mtime_ns for path in [work.lake, *work.lake.rglob("*")]}
    commands = {
        "status": (0, "web"),
        "why web.tsv:2": (0, "kept"),
        "sql 'SELECT count(*) + 100 FROM pairs'": (0, "103"),
        "report": (0, str(work.folder / "lake.html")),
        "export --langs en-de --out clean.{lang}": (0, "matching a test set: 1."),
        "dedup": (2, "is read-only"),
    }
    subprocess.run(["chmod", "-R", "a-w", work.lake], check=True)
    try:
        done = subprocess.run(
            [sys.executable, "-c", COMMANDS, *commands],
            cwd=work.folder,
            env=os.environ | {"TMPDIR": str(work.folder / "tmp")},
            preexec_fn=obey_permissions,
            capture_output=True,
            text=True,
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", work.lake], check=True)
    for (code, text), result in zip(commands.values(), map(json.loads, done.stdout.splitlines()), strict=True):
        assert (result["exit_code"], text in (result["error"] or result["output"])) == (code, True), result
    assert work.lines("clean.de") == [tgt for _, tgt in PAIRS[1:]]
    assert files == {path: path.stat().st_mtime_ns for path in [work.lake, *work.lake.rglob("*")]}
    assert not list(work.folder.glob("tmp/bitextlake-*"))


def test_a_cluster_needs_a_shared_place_for_intermediate_results(tmp_path, monkeypatch):
    lake = SimpleNamespace(is_writable=False, queried=set(), require_queried_files=lambda: None)
    monkeypatch.setattr(scratch, "engine", lambda: SimpleNamespace(is_local=False))
    with pytest.raises(UserError, match="BITEXTLAKE_SCRATCH"):
        scratch.Scratch(lake).folder()
    monkeypatch.setenv("BITEXTLAKE_SCRATCH", str(tmp_path))
    with scratch.Scratch(lake) as space:
        (space.folder() / "rows").write_bytes(b"")
        assert len(list(tmp_path.rglob("rows"))) == 1
    assert list(tmp_path.iterdir()) == []
