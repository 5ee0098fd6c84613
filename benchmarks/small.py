"""A small `curate`, `--help` and a wrong option, against Delta's quick start.

    python -m benchmarks.small CORPUS.tsv.gz... [--pairs 2000] [--repeats 3]

Each figure is the median of the repeats. They follow one run that fetches the jars and compiles the kernels.
"""

import subprocess
import sys
import time
from statistics import median

from benchmarks.generate import write
from benchmarks.measure import PEERS, Cost, bitextlake, measure
from benchmarks.setting import arguments, print_costs, run_folder


def main() -> None:
    parser = arguments(__doc__, pairs=2000, peers=None)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    commands = {
        "Delta's quick start": [sys.executable, PEERS / "quick_start.py"],
        "bitextlake curate": bitextlake("curate", "all.tsv", "--langs", "en-de", "--out", "clean.tsv", "--lake"),
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    with run_folder(options) as (run, pairs):
        write(run / "all.tsv", pairs)
        for repeat in range(options.repeats + 1):
            for number, (name, command) in enumerate(commands.items()):
                folder = run / f"{repeat}-{number}"
                costs[name].append(measure([*command, folder], run / "log", {"SPARK_LOCAL_IP": "127.0.0.1"}))
    print_costs(
        {name: sorted(runs[1:], key=lambda cost: cost.wall)[options.repeats // 2] for name, runs in costs.items()}
    )
    for words in (["curate", "--help"], ["curate", "--no-such-option"]):
        print(f"bitextlake {' '.join(words)}: {median(_seconds(words) for _ in range(options.repeats)):.2f} s")


def _seconds(words: list[str]) -> float:
    began = time.monotonic()
    subprocess.run(bitextlake(*words), capture_output=True)
    return time.monotonic() - began


if __name__ == "__main__":
    main()
