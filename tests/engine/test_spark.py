import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.samples import PAIRS
from tests.services import SPARK_HOME, bare_environment

KILLS_ITS_EXECUTOR = """
import os, pathlib, psutil
from bitextlake.checks.custom import rule

@rule
def shouting(src, tgt):
    marker = pathlib.Path(os.environ["KILLED"])
    if not marker.exists():
        executor = next(process for process in psutil.Process().parents() if process.name() == "java")
        assert "CoarseGrainedExecutorBackend" in " ".join(executor.cmdline())
        marker.touch()
        executor.kill()
    return src.endswith("!")
"""


@pytest.mark.slow
def test_a_job_under_spark_submit_outlives_a_killed_executor(work):
    import pyspark

    work.write("a.tsv", "one\teins\nOne!\tEins!\ntwo\tzwei\n")
    work.run("ingest a.tsv --langs en-de --corpus a")
    home = Path(pyspark.__file__).parent
    events = work.write("events/.keep", "").parent
    environment = os.environ | {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    environment |= {
        "BITEXTLAKE_ENGINE": "auto",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_WORKER_DIR": str(work.folder / "workers"),
    }
    options = ["--master", "local-cluster[1,2,1024]", "--name", "the-users-own", "--conf", "spark.ui.enabled=false"]
    for setting in ("enabled=true", f"dir={events}", "compress=false", "rolling.enabled=false"):
        options += ["--conf", f"spark.eventLog.{setting}"]
    options += ["--conf", "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1"]
    options += ["--conf", f"spark.executorEnv.KILLED={work.folder / 'killed'}"]
    job = [ROOT / "jobs" / "check.py", "--lake", work.lake, "--plugins", work.write("rule.py", KILLS_ITS_EXECUTOR)]
    command = [home / "bin" / "spark-submit", *options, *job]
    done = subprocess.run(command, env=environment, cwd=work.folder, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert (work.folder / "killed").exists()
    assert work.rows("verdicts", "pair_id", "reasons") == [(1, []), (2, ["shouting"]), (3, [])]
    assert '"App Name":"the-users-own"' in next(events.glob("app-*")).read_text()


LISTS_ITS_PORTS = """
import psutil
from bitextlake.engine.session import session

spark = session()
print(*(spark.conf.get(f"spark.sql.{name}") for name in ("adaptive.enabled", "codegen.wholeStage")))
print(*{found.laddr.ip for child in psutil.Process().children(True) for found in child.net_connections()})
print(spark.conf.get("spark.driver.port"), flush=True)
input()
"""


@pytest.mark.slow
@pytest.mark.short
def test_a_second_client_cannot_use_a_local_spark(work):
    """The client is one of Spark's own executors, which would be given the job's settings and tasks."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"BITEXTLAKE_ENGINE": "spark"}
    with subprocess.Popen([sys.executable, "-c", LISTS_ITS_PORTS], env=environment, cwd=work.folder, **pipes) as driver:
        optimisations, addresses, [port] = (driver.stdout.readline().split() for _ in range(3))
        command = [SPARK_HOME / "bin" / "spark-class", "org.apache.spark.executor.CoarseGrainedExecutorBackend"]
        command += ["--driver-url", f"spark://CoarseGrainedScheduler@127.0.0.1:{port}", "--executor-id", "9"]
        command += ["--hostname", "127.0.0.1", "--cores", "1", "--app-id", "other"]
        client = subprocess.run(command, env=bare_environment(work.folder), capture_output=True, text=True, timeout=120)
        driver.communicate("\n")
    assert optimisations == ["true", "true"]
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
    assert client.returncode != 0
    assert "Expected SaslMessage" in client.stderr


OUTGROWS = """
from bitextlake.app.cli import main
from bitextlake.engine import session

session.embedded_limit = lambda: 100
main("curate a.tsv.gz --langs en-de --out out.tsv".split())
"""


@pytest.mark.slow
def test_a_command_that_outgrows_the_embedded_engine_goes_on_with_spark(work):
    work.write("a.tsv.gz", gzip.compress(work.write("a.tsv", PAIRS * 100).read_bytes()))
    environment = os.environ | {"BITEXTLAKE_ENGINE": "auto"}
    done = subprocess.run(
        [sys.executable, "-c", OUTGROWS], env=environment, cwd=work.folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "the memory of 300 pairs, and the embedded engine is safe up to 100 here, so it runs on Spark" in done.stderr
    assert work.lines("out.tsv") == ["\t".join(pair) for pair in PAIRS]
