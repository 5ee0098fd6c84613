import signal
import subprocess
import sys

import psutil
import pytest

from tests.translation.training import toy

TRAIN = f"train --langs en-de --dev dev --system base --epochs 3 {toy.OPTIONS}"
DRIVER = (
    "import bitextlake.translation.training.rounds as r, bitextlake.app.cli as c;"
    "r.LEAST_SECONDS = r._TIMES_OVERHEAD = 0; c.main()"
)


def is_marian(process):
    try:
        return "--after" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_marian_dies_with_the_driver_and_training_resumes(work, stop):
    toy.register_tests(work)
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", toy.pairs(12_000, 0)))
    driver = psutil.Popen(
        [sys.executable, "-c", DRIVER, *TRAIN.split()], cwd=work.folder, stderr=subprocess.PIPE, text=True
    )
    assert any("base: epoch 2" in line or "epoch 1, dev BLEU" in line for line in driver.stderr)
    while not (marian := list(filter(is_marian, driver.children(recursive=True)))):
        assert driver.poll() is None
    driver.send_signal(stop)
    assert driver.wait(60) in (-signal.SIGKILL, 130)
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs(marian, 30)[1])
    assert "resuming after" in work.attempt(TRAIN).err
    assert len(work.rows("systems", "history")[0]) == 3
