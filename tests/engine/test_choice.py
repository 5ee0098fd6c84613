import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bitextlake.app.discovery import build
from bitextlake.app.sizing import size_in_pairs
from bitextlake.base.errors import UserError
from bitextlake.engine import session
from bitextlake.engine.session import Needs, embedded_limit, engine_for
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from bitextlake.lake.runner import Policy
from tests.samples import unlike_pairs

BITEXTLAKE = shutil.which("bitextlake", path=Path(sys.executable).parent)
LARGE = {"size": lambda: embedded_limit() + 1}


@pytest.mark.parametrize(
    ("needs", "environment", "chosen"),
    [
        ({}, {}, "embedded"),
        ({"size": embedded_limit}, {}, "embedded"),
        (LARGE, {}, "classic"),
        (LARGE | {"choice": "embedded"}, {}, "embedded"),
        (LARGE, {"BITEXTLAKE_ENGINE": "embedded"}, "embedded"),
        ({"choice": "spark"}, {"BITEXTLAKE_ENGINE": "embedded"}, "classic"),
        ({"settings": {"spark.sql.catalogImplementation": "hive"}}, {}, "classic"),
        ({}, {"PYSPARK_GATEWAY_PORT": "1"}, "classic"),
        ({}, {"PYSPARK_SUBMIT_ARGS": "--master yarn pyspark-shell"}, "classic"),
        ({}, {"SPARK_REMOTE": "sc://localhost"}, "connect"),
        ({"choice": "spark"}, {"SPARK_REMOTE": "sc://localhost"}, "connect"),
        ({"choice": "embedded"}, {"SPARK_REMOTE": "sc://localhost"}, "embedded"),
    ],
)
def test_which_engine_a_command_gets(monkeypatch, needs, environment, chosen):
    monkeypatch.delenv("BITEXTLAKE_ENGINE")
    monkeypatch.setattr(session, "find_java", lambda: None)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert engine_for(Needs(**needs)) == chosen


def test_a_large_job_without_java_is_told_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(
        UserError, match=r"safe up to [\d,]+ here. Spark needs Java.*Install Java 17.*--engine embedded"
    ):
        engine_for(Needs("auto", **LARGE))
    monkeypatch.setenv("BITEXTLAKE_ENGINE", "sail")
    with pytest.raises(UserError, match="one of auto, embedded, spark"):
        engine_for(Needs())


def test_a_jobs_size_counts_its_files_and_the_text_of_its_languages(work):
    work.run("ingest --langs en-de --corpus short", work.write("short.tsv", unlike_pairs(300, words=2)))
    work.run("ingest --langs en-fr --corpus long", work.write("long.tsv", unlike_pairs(100, words=300)))
    runner = Runner(locate(str(work.lake)), Policy())
    runner.refresh()

    def size(name, **options):
        return size_in_pairs(build(name, options), runner.reader)

    more = {"files": [str(work.write("more.tsv", "x" * 250_000))], "langs": "en-de", "corpus": "more"}
    assert (size("dedup", langs="de-en"), size("ingest", **more), size("ingest", **more, limit=10)) == (300, 1300, 310)
    assert size("dedup") > size("dedup", langs="en-fr") > 1000
    assert size("why", line="short.tsv:1") == 0


def test_a_machine_with_only_python_curates(work):
    work.write("a.tsv", "one\teins\n")
    environment = os.environ | {"PATH": str(work.folder), "JAVA_HOME": "", "BITEXTLAKE_ENGINE": ""}
    command = [BITEXTLAKE, "curate", "a.tsv", "--langs", "en-de", "--out", "out.tsv"]
    done = subprocess.run(command, env=environment, cwd=work.folder, capture_output=True, text=True)
    assert (done.returncode, work.lines("out.tsv")) == (0, ["one\teins"]), done.stderr


def fake_java(work, banner):
    work.write("jdk/bin/java", f"#!/bin/sh\necho '{banner}' >&2\n").chmod(0o755)
    return {"JAVA_HOME": str(work.folder / "jdk")}


def old_spark(work):
    home = work.write("spark/jars/spark-core_2.12-3.4.1.jar", "").parent.parent
    return fake_java(work, 'openjdk version "17.0.2"') | {"SPARK_HOME": str(home)}


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        (lambda work: {"PATH": str(work.folder), "JAVA_HOME": ""}, "there is no java on PATH. Install Java 17"),
        (lambda work: {"JAVA_HOME": str(work.folder)}, "has no bin/java. Install Java 17"),
        (lambda work: fake_java(work, 'java version "1.8.0_402"'), "is Java 8, which is too old for Spark. Install"),
        (lambda work: fake_java(work, 'openjdk version "11.0.2"'), "is Java 11"),
        (old_spark, "is Spark 3.4.1, but bitextlake needs Spark 3.5 or later"),
    ],
    ids=["no java", "wrong home", "java 8", "java 11", "spark 3.4"],
)
def test_a_machine_that_cannot_run_spark_is_told_what_to_install(work, environment, message):
    command = [
        BITEXTLAKE,
        "ingest",
        work.write("a.tsv", "one\teins\n"),
        "--langs=en-de",
        "--corpus=a",
        "--engine=spark",
    ]
    done = subprocess.run(command, env=os.environ | environment(work), cwd=work.folder, capture_output=True, text=True)
    assert done.returncode == 2
    layout, refusal = done.stderr.splitlines()
    assert layout.startswith("Reading a.tsv")
    assert message in refusal
