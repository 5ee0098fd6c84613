"""`mine` on ten times the sentences.

    python -m benchmarks.mining CORPUS.tsv.gz... [--pairs 100000]

--pairs is the larger number of sentences a side. One in ten has its translation on the other side.
"""

import random
from itertools import islice

from benchmarks.generate import generate, read_pairs, write
from benchmarks.measure import bitextlake, measure
from benchmarks.setting import arguments, print_costs, run_folder


def main() -> None:
    options = arguments(__doc__, pairs=100_000, peers=None).parse_args()
    real, costs = read_pairs(options.corpus), {}
    with run_folder(options) as (run, _):
        write(run / "real.tsv", ((pair, "") for pair in real))
        measure(bitextlake("ingest", "real.tsv", "--langs", "en-de", "--corpus", "real"), run / "log")
        measure(bitextlake("lexicon", "--langs", "en-de"), run / "log")
        for size in (options.pairs // 10, options.pairs):
            pairs = list(
                islice((pair for pair, kind in generate(real, 3 * size) if kind == "new"), 2 * size - size // 10)
            )
            for side, chosen in enumerate((pairs[:size], pairs[-size:])):
                (run / f"{side}.txt").write_text(
                    "".join(f"{pair[side]}\n" for pair in random.Random(side).sample(chosen, size))
                )
            command = [
                "mine",
                "--langs",
                "en-de",
                "--corpus",
                f"n{size}",
                "--src",
                "0.txt",
                "--tgt",
                "1.txt",
                "--one-per-line",
            ]
            costs[f"{size:,} sentences a side"] = measure(bitextlake(*command), run / "log")
    print_costs(costs)
    print("\n" + "".join(cost.output for cost in costs.values()))


if __name__ == "__main__":
    main()
