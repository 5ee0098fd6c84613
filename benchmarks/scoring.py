"""`score` with each scorer, against sentence-transformers with LaBSE.

    python -m benchmarks.scoring CORPUS.tsv.gz... [--pairs 1000000] [--slice 2000] [--no-labse]

`alignment` and `lexacc` score generated pairs, and learn their lexicons from those in commands of their own. The two
encoders get a sample of the real pairs, in which no sentence occurs twice. Fetching and converting the model is not
counted.
"""

import argparse
import random
import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from deltalake import DeltaTable

from benchmarks.generate import read_pairs, write
from benchmarks.measure import PEERS, bitextlake, measure, peer_python
from benchmarks.setting import Result, arguments, print_ratios, run_folder
from bitextlake.methods.models.conversion import ENCODER, converted
from bitextlake.methods.models.options import DEFAULT_ENCODER

# No command learns the lexicon of `alignment` without scoring, so this makes that step alone.
_LEARN_ONLY = """
from bitextlake.corpus.corpora import all_corpora
from bitextlake.corpus.policy import CorpusPolicy
from bitextlake.engine.storage.locate import locate
from bitextlake.lake import Runner
from bitextlake.scoring.alignment.learning import LearnLexicons

runner = Runner(locate("lake"), CorpusPolicy())
runner.refresh()
[lexicon] = runner.make(LearnLexicons(all_corpora(runner.lake)))
print(f"It learned from {lexicon.facts.pairs:,} pairs.")
"""


def main() -> None:
    parser = arguments(__doc__, pairs=1_000_000, peers=2000)
    parser.add_argument("--no-labse", action="store_true")
    options = parser.parse_args()
    with run_folder(options) as (run, pairs):
        write(run / "all.tsv", pairs)
        measure(bitextlake("ingest", "all.tsv", "--langs", "en-de", "--corpus", "all"), run / "log")
        learning = {"alignment": measure([sys.executable, "-c", _LEARN_ONLY], run / "log")}
        learning["lexacc"] = measure(bitextlake("lexicon", "--langs", "en-de"), run / "log")
        scoring = {name: measure(bitextlake("score", "--scorer", name), run / "log") for name in learning}
        results = [(f"score --scorer {name}", options.pairs, cost) for name, cost in scoring.items()]
        encoders, remarks = ([], "") if options.no_labse else _encoders(options, run)
    print_ratios(results[0], [*results[1:], *encoders])
    print(f"\n{remarks}")
    for name, cost in learning.items():
        print(f"Learning the lexicon of {name} took {cost.wall:.0f} s, and {cost.cpu:.0f} CPU s. {cost.output}".strip())


def _encoders(options: argparse.Namespace, run: Path) -> tuple[list[Result], str]:
    """`labse` and its peer, and how they compare."""
    python, real = peer_python(options.work, "scoring"), read_pairs(options.corpus)
    converted(DEFAULT_ENCODER, "int8", ENCODER)
    distinct = list({target: (source, target) for source, target in dict(real).items()}.values())
    (run / "in").mkdir()
    write(run / "in/slice.tsv", ((pair, "") for pair in random.Random(0).sample(distinct, options.slice)))
    write(run / "in/few.tsv", ((pair, "") for pair in distinct[:10]))
    measure(bitextlake("ingest", "in", "--langs", "en-de", "--corpus-per-file"), run / "log")
    labse, theirs = [], []
    for name in ("few", "slice"):
        labse.append(measure(bitextlake("score", "--corpus", name, "--scorer", "labse"), run / "log"))
        command = [python, PEERS / "sentence_cosines.py", DEFAULT_ENCODER, f"in/{name}.tsv", "cosines"]
        theirs.append(measure(command, run / "log"))
    ours = DeltaTable(run / "lake/scores").to_pyarrow_dataset().to_table(filter=pc.field("corpus") == "slice")
    errors = abs(ours.sort_by("pair_id")["score"].to_numpy() - np.loadtxt(run / "cosines"))
    rates = [(options.slice - 10) / (costs[1].cpu - costs[0].cpu) for costs in (labse, theirs)]
    results = [("score --scorer labse", options.slice, labse[1]), ("sentence-transformers", options.slice, theirs[1])]
    return results, (
        f"labse is {theirs[1].cpu / labse[1].cpu:.2f} times as fast as its peer. Less a run on ten pairs: "
        f"{rates[0]:.1f} to {rates[1]:.1f} pairs per CPU s, or {rates[0] / rates[1]:.2f}.\n"
        f"An int8 cosine is off the peer's by {errors.mean():.4f} on average, and {errors.max():.4f} at most."
    )


if __name__ == "__main__":
    main()
