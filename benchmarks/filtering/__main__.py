"""`alignment` against OpusFilter's word-alignment filter and LaBSE, on human labels and on planted noise.

    python -m benchmarks.filtering DATA [--work FOLDER] [--reuse-peers] [--only human|noisy]

DATA is the folder that docs/internals/development.md describes.
"""

import argparse
from pathlib import Path

from benchmarks.filtering import human, noisy
from benchmarks.filtering.work import Work
from benchmarks.setting import add_work_folder

PARTS = {"human": human.tables, "noisy": noisy.tables}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    add_work_folder(parser)
    parser.add_argument(
        "--reuse-peers",
        action="store_true",
        help="take the peers' scores and CPU seconds, and all systems but ours, from an earlier run on the same input",
    )
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    work = Work(options.work, options.reuse_peers)
    for part in [options.only] if options.only else PARTS:
        print(*PARTS[part](work, options.data), sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
