import gzip
import os
import subprocess
import sys

import pytest

from tests.samples import PAIRS
from tests.services import SECRET, s3_bucket, spark_log

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("whole", [pytest.param(False, marks=pytest.mark.short), True], ids=["two steps", "curate"])
def test_input_lake_and_export_on_s3(work, whole):
    lines = "".join(f"{src}\t{tgt}\n" for src, tgt in PAIRS)
    with s3_bucket(work) as bucket:
        bucket.objects.put_object(Key="in/web.tsv.gz", Body=gzip.compress(lines.encode()))
        steps = f"""
        - {"curate" if whole else "ingest"}: {{files: "{bucket.uri}/in", langs: en-de, corpus: web}}
        - export: {{langs: en-de, out: "{bucket.uri}/out/clean.tsv"}}
        {"- maintain: {retain_hours: 0}" * whole}
        """
        command = [sys.executable, "-m", "bitextlake", "run", work.write("p.yaml", f"steps:{steps}")]
        command += ["--lake", f"{bucket.uri}/lake"]
        done = subprocess.run(command, env=os.environ | bucket.environment, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        bucket.download(work)
    assert [file.read_text() for file in work.folder.glob("out/*")] == [lines]
    assert work.rows("pairs", "src", "tgt") == list(PAIRS)
    assert work.rows("runs", "outcome") == ["done"] * (7 if whole else 2)
    stored = [file.read_text() for file in work.lake.rglob("*.json")]
    assert SECRET not in str([done.stdout, done.stderr, spark_log(done.stderr), work.rows("runs"), stored])
