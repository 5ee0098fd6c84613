"""`score` with each scorer, against sentence-transformers with LaBSE.

    python -m benchmarks.scoring CORPUS.tsv.gz... [--pairs 1000000] [--slice 2000]

LEXACC scores generated pairs, with a lexicon that is learned from the real corpus. The two encoders get a sample of the
real pairs, in which no sentence occurs twice. Fetching and converting the model is not counted.
"""

import random

import numpy as np
import pyarrow.compute as pc
from deltalake import DeltaTable

from benchmarks.generate import read_pairs, write
from benchmarks.measure import PEERS, bitextlake, measure, peer_python
from benchmarks.setting import arguments, print_ratios, run_folder
from bitextlake.methods.models.conversion import ENCODER, converted
from bitextlake.methods.models.options import DEFAULT_ENCODER


def main() -> None:
    options = arguments(__doc__, pairs=1_000_000, peers=2000).parse_args()
    python, real = peer_python(options.work, "scoring"), read_pairs(options.corpus)
    converted(DEFAULT_ENCODER, "int8", ENCODER)
    distinct = list({target: (source, target) for source, target in dict(real).items()}.values())
    with run_folder(options) as (run, pairs):
        (run / "in").mkdir()
        write(run / "in/all.tsv", pairs)
        write(run / "in/real.tsv", ((pair, "") for pair in real))
        write(run / "in/slice.tsv", ((pair, "") for pair in random.Random(0).sample(distinct, options.slice)))
        write(run / "in/few.tsv", ((pair, "") for pair in distinct[:10]))
        measure(bitextlake("ingest", "in", "--langs", "en-de", "--corpus-per-file"), run / "log")
        learning = measure(bitextlake("lexicon", "--langs", "en-de", "--corpus", "real"), run / "log")
        lexacc = measure(bitextlake("score", "--corpus", "all", "--scorer", "lexacc"), run / "log")
        labse, theirs = [], []
        for name in ("few", "slice"):
            labse.append(measure(bitextlake("score", "--corpus", name, "--scorer", "labse"), run / "log"))
            theirs.append(
                measure(
                    [python, PEERS / "sentence_cosines.py", DEFAULT_ENCODER, f"in/{name}.tsv", "cosines"], run / "log"
                )
            )
        ours = (
            DeltaTable(run / "lake/scores")
            .to_pyarrow_dataset()
            .to_table(filter=pc.field("corpus") == "slice")
            .sort_by("pair_id")
        )
        errors = abs(ours["score"].to_numpy() - np.loadtxt(run / "cosines"))
    peer = ("sentence-transformers", options.slice, theirs[1])
    print_ratios(("score --scorer lexacc", options.pairs, lexacc), [peer])
    print()
    print_ratios(("score --scorer labse", options.slice, labse[1]), [peer])
    rates = [(options.slice - 10) / (costs[1].cpu - costs[0].cpu) for costs in (labse, theirs)]
    print(f"\nLess a run on ten pairs: {rates[0]:.1f} to {rates[1]:.1f} pairs per CPU s, or {rates[0] / rates[1]:.2f}.")
    print(f"An int8 cosine is off the peer's by {errors.mean():.4f} on average, and {errors.max():.4f} at most.")
    print(f"Learning took {learning.wall:.0f} s, and {learning.cpu:.0f} CPU s. {learning.output}")


if __name__ == "__main__":
    main()
