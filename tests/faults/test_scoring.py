import os
import signal
import subprocess
import sys
import time

import pytest

from tests import invented

PLUGIN = """
import time
from pathlib import Path
from bitextlake.scoring.scorer import Scorer

class Slow(Scorer):
    name = "slow"
    pairs_per_second = 0.01

    def score(self, sources, targets):
        if Path({folder!r}, "hang").exists() and {last!r} in sources.to_pylist():
            Path({folder!r}, "hanging").touch()
            time.sleep(120)
        with Path({folder!r}, "seen").open("a") as seen:
            seen.writelines(text + "\\n" for text in sources.to_pylist())
        return [len(text) for text in sources.to_pylist()]
"""


@pytest.mark.slow
def test_scoring_resumes_after_sigkill(work):
    pairs, command = invented.pairs(300, 0), "score --scorer slow --scorer-plugin slow.py"
    work.run("ingest --langs en-de --corpus web", work.write("web.tsv", pairs))
    work.write("slow.py", PLUGIN.format(folder=str(work.folder), last=pairs[-1][0]))
    hang, deadline = work.write("hang", ""), time.monotonic() + 200
    driver = subprocess.Popen(
        [sys.executable, "-m", "bitextlake", *command.split()], cwd=work.folder, start_new_session=True
    )
    while not (work.folder / "hanging").exists():
        assert driver.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.2)
    os.killpg(driver.pid, signal.SIGKILL)
    driver.wait()
    hang.unlink()
    assert "Resuming after" in work.attempt(command).err
    assert work.lines("seen").count(pairs[0][0]) == 1
    assert work.rows("scores", "score") == [len(source) for source, _ in pairs]
