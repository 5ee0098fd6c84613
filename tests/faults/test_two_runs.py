"""Two drivers whose commits are forced to the same instant, on a local disk and on S3."""

import json
import os
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest

from bitextlake.engine.storage import lease
from bitextlake.engine.storage.locate import locate
from tests.engine.storage.remote_lake import downloaded, with_lake_at
from tests.faults import driver
from tests.samples import PAIRS
from tests.services import s3_bucket

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("store", "corpora"),
    [("local", "ab"), ("local", "aa"), ("s3", "ab"), ("s3", "aa")],
)
def test_both_succeed_and_nothing_is_doubled(work, store, corpora):
    with s3_bucket(work) if store == "s3" else nullcontext() as bucket:
        race(work, corpora, f"{bucket.uri}/lake" if bucket else work.lake, bucket.environment if bucket else {})
        if bucket:
            bucket.download(work)
    expected = [(corpus, line) for corpus in sorted(set(corpora)) for line in (1, 2, 3)]
    assert work.rows("pairs", "corpus", "line") == work.rows("verdicts", "corpus", "pair_id") == expected
    assert work.rows("runs", "outcome") == ["done", "done"]


def race(work, corpora, lake, environment):
    file = work.write("web.tsv", PAIRS)
    runs = []
    for corpus, party in zip(corpora, ("one,two", "two,one"), strict=True):
        command = [sys.executable, driver.__file__, "meet", f"{work.folder},{party}", "ingest", file, "--json"]
        command += ["--langs", "en-de", "--corpus", corpus, "--lake", lake]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        runs.append(subprocess.Popen(command, env=os.environ | environment, **options))
    said = [run.communicate(timeout=600) for run in runs]
    assert [json.loads(out)["error"] for out, _ in said] == [None, None]


@pytest.mark.parametrize("step", driver.STALLS)
def test_a_driver_is_frozen_for_longer_than_its_lease(work, bucket, monkeypatch, step):
    """Meanwhile another run replaces the corpus. The tables end as those of whichever saved its state last."""
    work = with_lake_at(work, locate(f"{bucket.uri}/lake"))
    work.write("slow.tsv", PAIRS[:1])
    work.write("quick.tsv", PAIRS[1:])
    ingest = "ingest {}.tsv --langs en-de --corpus web --replace"
    command = [sys.executable, driver.__file__, "stall", step, *ingest.format("slow").split(), "--lake", work.lake]
    with subprocess.Popen(command, cwd=work.folder, stderr=subprocess.PIPE, text=True) as slow:
        try:
            assert os.WIFSTOPPED(os.waitpid(slow.pid, os.WUNTRACED)[1])
            monkeypatch.setattr(lease, "EXPIRY", 0.5)
            work.run(ingest.format("quick"))
        finally:
            slow.send_signal(signal.SIGCONT)
        said = slow.communicate(timeout=300)[1]
    assert slow.returncode == 0, said
    starts_again = step == "state"
    assert ("Starting again" in said) == starts_again
    copy, expected = downloaded(work), PAIRS[:1] if starts_again else PAIRS[1:]
    assert copy.rows("pairs", "src", "tgt") == list(expected)
    assert copy.rows("corpus_stats", "read", "kept") == [(len(expected), len(expected))]
    assert "Damaged" not in work.run("status")
