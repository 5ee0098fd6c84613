import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.samples import PAIRS
from tests.services import SECRET, s3_bucket, spark_log
from tests.training import toy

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
