"""Two drivers whose commits are forced to the same instant, on a local disk and on S3."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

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
