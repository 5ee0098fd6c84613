"""The peak memory of jobs on the embedded engine, from which its limits are set.

    python -m benchmarks.memory CORPUS.tsv.gz... [--pairs 2000000] [--lexicon 80000] [--phrase 40000]

`curate` and `export` get generated pairs. `lexicon`, `mine` and `train` get the first real ones.
"""

import sys

from benchmarks.generate import read_pairs, write
from benchmarks.measure import measure
from benchmarks.setting import arguments, run_folder
from bitextlake.base.display import table


def main() -> None:
    parser = arguments(__doc__, pairs=2_000_000, peers=None)
    parser.add_argument("--lexicon", type=int, default=80_000, help="the pairs for it, and the sentences to mine")
    parser.add_argument("--phrase", type=int, default=40_000)
    options = parser.parse_args()
    real, rows = read_pairs(options.corpus), []
    with run_folder(options) as (run, pairs):

        def peak(command: str, count: int = 0) -> None:
            words = [sys.executable, "-m", "bitextlake", *command.split(), "--langs", "en-de", "--engine", "embedded"]
            cost = measure(words, run / "log")
            if count:
                rows.append([command.split(" --lake")[0], count, cost.wall, cost.peak // 10**6, cost.peak // count])

        write(run / "all.tsv", pairs)
        peak("curate all.tsv --out out.tsv", options.pairs)
        peak("export --shuffle --out shuffled.tsv", options.pairs)
        for name, chosen in (
            ("real", real[: options.lexicon]),
            ("phrase", real[: options.phrase]),
            ("dev", real[-99:]),
        ):
            (run / f"{name}.tsv").write_text("".join(f"{src}\t{tgt}\n" for src, tgt in chosen), "utf-8")
        for side, code in enumerate(("en", "de")):
            (run / f"{code}.txt").write_text("".join(f"{pair[side]}\n" for pair in real[: options.lexicon]), "utf-8")
        peak("ingest real.tsv --corpus real --lake real")
        peak("lexicon --lake real", options.lexicon)
        peak("mine --lake real --corpus mined --src en.txt --tgt de.txt", options.lexicon)
        peak("ingest phrase.tsv --corpus phrase --lake phrase")
        peak("ingest dev.tsv --corpus dev --role test --lake phrase")
        peak("train --kind phrase --lake phrase --dev dev --system base --rounds 0", options.phrase)
    print(table(["", "pairs", "wall s", "peak MB", "bytes per pair"], rows))


if __name__ == "__main__":
    main()
