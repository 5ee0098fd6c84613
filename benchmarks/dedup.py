"""`dedup` with all three kinds, against datatrove's MinHash pipeline and a datasketch loop.

    python -m benchmarks.dedup CORPUS.tsv.gz... [--pairs 5000000] [--slice 100000]

The peers get the first pairs of the same file. Every figure includes the tool's start-up.
"""

import json

from benchmarks.generate import write
from benchmarks.measure import PEERS, bitextlake, measure, peer_python
from benchmarks.setting import arguments, first_lines, print_ratios, run_folder


def main() -> None:
    options = arguments(__doc__).parse_args()
    python = peer_python(options.work, "dedup")
    with run_folder(options) as (run, pairs):
        planted = write(run / "all.tsv", pairs)
        lines = first_lines(run / "all.tsv", options.slice)
        (run / "slice.tsv").write_bytes(b"".join(lines))
        (run / "jsonl").mkdir()
        documents = (json.dumps({"id": str(n), "text": line.decode().strip()}) + "\n" for n, line in enumerate(lines))
        (run / "jsonl" / "pairs.jsonl").write_text("".join(documents))

        lake = ("--lake", run / "lake")
        measure(bitextlake("ingest", run / "all.tsv", "--langs", "en-de", "--corpus", "all", *lake), run / "ingest.log")
        ours = measure(bitextlake("dedup", *lake), run / "dedup.log")
        peers = {
            "datatrove": measure([python, PEERS / "datatrove_minhash.py", run / "jsonl", run / "dt"], run / "dt.log"),
            "datasketch": measure([python, PEERS / "datasketch_loop.py", run / "slice.tsv"], run / "ds.log"),
        }
    print_ratios(("bitextlake dedup", options.pairs, ours), [(name, len(lines), cost) for name, cost in peers.items()])
    print(f"\nPlanted: {dict(planted)}\n\n{ours.output}")
    print("Found in the slice: " + ", ".join(f"{name} {cost.output.split()[-1]}" for name, cost in peers.items()))


if __name__ == "__main__":
    main()
