import subprocess
import sys
from pathlib import Path

from bitextlake.lake.lake import Lake
from bitextlake.storage.locate import locate

ROUNDS = 6


def test_commits_at_the_same_instant_all_survive(work):
    script = Path(__file__).with_name("committer.py")
    drivers = [subprocess.Popen([sys.executable, script, work.folder, *names, str(ROUNDS)]) for names in ("ab", "ba")]
    assert [driver.wait(300) for driver in drivers] == [0, 0]

    expected = sorted(f"{name}{number}" for name in "ab" for number in range(ROUNDS))
    assert work.rows("verdicts", "corpus") == expected
    assert work.versions() == {"verdicts": 2 * ROUNDS}
    lake = Lake(locate(str(work.lake)))
    lake.refresh()
    assert [made.key[1] for made in lake.state.of_table("verdicts")] == expected
