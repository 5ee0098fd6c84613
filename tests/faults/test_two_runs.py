"""Two drivers whose commits are forced to the same instant, on a local disk and on S3."""

import json
import os
import subprocess
import sys

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.faults import driver
from tests.samples import PAIRS

pytestmark = pytest.mark.slow

SECRET = "not-for-the-logs"


@pytest.fixture
def local(work):
    return str(work.lake), {}, lambda: None


@pytest.fixture
def s3(work):
    """The lake's URI, the drivers' environment, and a function that copies the lake to the workspace."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": SECRET}
    bucket = boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(
        Bucket=f"b{os.urandom(4).hex()}"
    )
    settings = {
        "endpoint": endpoint,
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": "test",
        "secret.key": SECRET,
    }
    lines = "".join(f"spark.hadoop.fs.s3a.{name} {value}\n" for name, value in settings.items())

    def download():
        for found in bucket.objects.all():
            if not found.key.endswith("/"):
                work.write(found.key, found.get()["Body"].read())

    yield (
        f"s3a://{bucket.name}/lake",
        {"SPARK_CONF_DIR": str(work.write("conf/spark-defaults.conf", lines).parent)},
        download,
    )
    server.stop()


@pytest.mark.parametrize("store", ["local", "s3"])
@pytest.mark.parametrize("corpora", ["ab", "aa"], ids=["different corpora", "the same corpus"])
def test_both_succeed_and_nothing_is_doubled(work, request, store, corpora):
    lake, environment, download = request.getfixturevalue(store)
    file = work.write("web.tsv", PAIRS)
    runs = []
    for corpus, party in zip(corpora, ("one,two", "two,one"), strict=True):
        command = [sys.executable, driver.__file__, "meet", f"{work.folder},{party}", "ingest", file, "--json"]
        command += ["--langs", "en-de", "--corpus", corpus, "--lake", lake]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        runs.append(subprocess.Popen(command, env=os.environ | environment, **options))
    said = [run.communicate(timeout=600) for run in runs]
    assert [json.loads(out)["error"] for out, _ in said] == [None, None]

    download()
    expected = [(corpus, line) for corpus in sorted(set(corpora)) for line in (1, 2, 3)]
    assert work.rows("pairs", "corpus", "line") == work.rows("verdicts", "corpus", "pair_id") == expected
    assert work.rows("runs", "outcome") == ["done", "done"]
    logs = [open(err.split("Its log is ")[1].split("\n")[0]).read() for _, err in said]  # noqa: PTH123, SIM115
    assert SECRET not in str([said, logs, work.rows("runs")])
