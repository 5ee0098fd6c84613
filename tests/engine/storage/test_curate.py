"""Whole commands, with the input, the lake and the export all on one kind of storage."""

import gzip
import subprocess
import sys

import pytest

from tests.engine.storage.remote_lake import downloaded, with_lake_at
from tests.engine.storage.servers import AZURE_KEY
from tests.samples import PAIRS
from tests.services import SECRET

pytestmark = pytest.mark.slow


def test_curate_maintain_and_query(work, folder):
    lines = ["".join(f"{src}\t{tgt}\n" for src, tgt in pairs) for pairs in (PAIRS[:2], PAIRS[1:])]
    work, said = with_lake_at(work, folder / "lake"), []

    def run(*command):
        command = [sys.executable, "-m", "bitextlake", *map(str, command), "--lake", work.lake]
        done = subprocess.run(command, cwd=work.folder, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        said.extend([done.stdout, done.stderr])
        return done.stdout

    for number, text in enumerate(lines):
        (folder / f"in/{number}.tsv.gz").write_bytes(gzip.compress(text.encode()))
    run("curate", folder / "in", "--langs", "en-de", "--corpus", "bücher+", "--out", folder / "out/clean.tsv")
    assert (folder / "out/clean.tsv").read_bytes().decode() == "".join(f"{src}\t{tgt}\n" for src, tgt in PAIRS)
    run("maintain", "--retain-hours", "0")
    assert run("sql", "--format", "csv", "SELECT corpus, count(*) AS n FROM pairs GROUP BY 1").split() == [
        "corpus,n",
        "bücher+,4",
    ]
    assert "Damaged" not in run("status")
    copy = downloaded(work)
    assert copy.rows("verdicts", "kept") == [True, True, False, True]
    kept = str([said, copy.rows("runs"), [file.read_text() for file in copy.lake.rglob("*.json")]])
    assert SECRET not in kept
    assert AZURE_KEY not in kept
