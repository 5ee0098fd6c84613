"""`ingest`, against a bare Spark job that splits the same file and writes it to Delta.

python -m benchmarks.ingest CORPUS.tsv.gz... [--pairs 5000000]
"""

import sys

from benchmarks.generate import write
from benchmarks.measure import PEERS, bitextlake, measure
from benchmarks.setting import arguments, print_costs, run_folder


def main() -> None:
    options = arguments(__doc__, peers=None).parse_args()
    with run_folder(options) as (run, pairs):
        write(run / "all.tsv", pairs)
        bare = measure([sys.executable, PEERS / "bare_ingest.py", run / "all.tsv", run / "bare"], run / "bare.log")
        ours = measure(bitextlake("ingest", "all.tsv", "--langs", "en-de", "--corpus", "all"), run / "ours.log")
    print_costs({"bare Spark job": bare, "bitextlake ingest": ours})


if __name__ == "__main__":
    main()
