import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.samples import PAIRS
from tests.services import SECRET, SPARK_HOME, s3_bucket, spark_log
from tests.translation.training import toy

pytestmark = pytest.mark.slow

RUN = ROOT / "jobs/run.py"


@pytest.mark.parametrize("how", [pytest.param("spark-submit", marks=pytest.mark.short), "spark-defaults.conf"])
def test_on_spark_the_keys_reach_the_workers_and_nothing_else(work, how):
    """The event log has all that Spark's UI shows."""
    lines = "".join(f"{src}\t{tgt}\n" for src, tgt in PAIRS)
    events = work.write("events/.keep", "").parent
    shown = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": events, "spark.eventLog.compress": "false"}
    shown["spark.hadoop.fs.azure.account.key.team.dfs.core.windows.net"] = SECRET
    with s3_bucket(work) as bucket:
        bucket.objects.put_object(Key="in/web.tsv.gz", Body=gzip.compress(lines.encode()))
        steps = f"""
        - {"ingest" if how == "spark-submit" else "curate"}: {{files: "{bucket.uri}/in", langs: en-de, corpus: web}}
        - export: {{langs: en-de, out: "{bucket.uri}/out/clean.tsv"}}
        - maintain: {{retain_hours: 0}}
        """
        settings = shown | {f"spark.hadoop.fs.s3a.{name}": value for name, value in bucket.settings.items()}
        if how == "spark-submit":
            work.write("conf/spark-defaults.conf", "")
            command = [SPARK_HOME / "bin/spark-submit", "--master", "local[1]"]
            command += [*(word for pair in settings.items() for word in ("--conf", "{}={}".format(*pair))), RUN]
        else:
            work.write("conf/spark-defaults.conf", "".join(f"{name} {value}\n" for name, value in settings.items()))
            command = [sys.executable, RUN]
        command += [work.write("p.yaml", f"steps:{steps}"), "--lake", f"{bucket.uri}/lake", "--engine", "spark"]
        environment = os.environ | bucket.environment | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": SPARK_HOME}
        done = subprocess.run(command, env=environment, cwd=work.folder, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        bucket.download(work)
    assert [file.read_text() for file in work.folder.glob("out/*")] == [lines]
    assert work.rows("pairs", "src", "tgt") == list(PAIRS)
    assert set(work.rows("runs", "outcome")) == {"done"}
    logged = "".join(file.read_text(errors="replace") for file in events.rglob("*") if file.is_file())
    assert "fs.s3a.secret.key" in logged
    stored = [file.read_text() for file in work.lake.rglob("*.json")]
    log = "" if how == "spark-submit" else spark_log(done.stderr)
    assert SECRET not in str([done.stdout, done.stderr, log, logged, work.rows("runs"), stored])


def test_training_and_evaluation_on_s3(work):
    for name, count in (("web", 2000), ("dev", 20)):
        work.write(f"{name}.tsv", toy.pairs(count, count))
    training = {"langs": "en-de", "dev": "dev", "system": "base", "preset": "tiny", "epochs": 1, "marian": toy.MARIAN}
    steps = [
        {"ingest": {"files": f"{n}.tsv", "langs": "en-de", "corpus": n, "role": r}}
        for n, r in (("web", "train"), ("dev", "test"))
    ]
    steps += [{"train": training}, {"evaluate": {"testset": "dev", "system": "base", "beam": 1}}]
    steps += [{"train": {"langs": "en-de", "dev": "dev", "system": "phrase", "kind": "phrase", "rounds": 1}}]
    with s3_bucket(work) as bucket:
        steps += [{"export moses": {"system": "phrase", "out": f"{bucket.uri}/moses"}}]
        command = [sys.executable, "-m", "bitextlake", "run", work.write("p.yaml", json.dumps({"steps": steps}))]
        command += ["--lake", f"{bucket.uri}/lake"]
        done = subprocess.run(
            command, env=os.environ | bucket.environment, cwd=work.folder, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == 0, done.stderr
        bucket.download(work)
    dev_bleu = dict(work.rows("systems", "system", "dev_bleu"))
    assert work.rows("metrics", "score", metric="bleu") == [pytest.approx(dev_bleu["base"], abs=3)]
    assert dev_bleu["phrase"] > 90
    assert (work.folder / "moses/lm.arpa").read_text().endswith("\\end\\\n")
    assert any(work.rows("translations", "hypothesis"))
