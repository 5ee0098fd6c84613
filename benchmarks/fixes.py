"""What the default fixes add to `ingest`, on text that needs no repair.

python -m benchmarks.fixes CORPUS.tsv.gz... [--langs en-de] [--pairs 2000000] [--runs 3]
"""

import shutil

from benchmarks.generate import write
from benchmarks.measure import Cost, bitextlake, measure
from benchmarks.setting import arguments, print_costs, run_folder

CHOICES = {"ingest --no-fix all": ["--no-fix", "all"], "ingest": []}


def main() -> None:
    parser = arguments(__doc__, pairs=2_000_000, peers=None)
    parser.add_argument("--langs", default="en-de")
    parser.add_argument("--runs", type=int, default=3, help="the quickest of each counts")
    options = parser.parse_args()
    costs: dict[str, list[Cost]] = {name: [] for name in CHOICES}
    with run_folder(options) as (run, pairs):
        write(run / "all.tsv", pairs)
        for _ in range(options.runs):
            for name, flags in CHOICES.items():
                command = bitextlake("ingest", "all.tsv", "--langs", options.langs, "--corpus", "all", *flags)
                costs[name].append(measure(command, run / "log"))
                shutil.rmtree(run / "lake")
    print(costs["ingest"][0].output)
    print_costs({name: min(runs, key=lambda cost: cost.cpu) for name, runs in costs.items()})


if __name__ == "__main__":
    main()
