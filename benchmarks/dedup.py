"""`dedup` with all three kinds, against datatrove's MinHash pipeline and a datasketch loop.

    python -m benchmarks.dedup CORPUS.tsv.gz... [--pairs 5000000] [--slice 100000]

The peers get the first pairs of the same file. Every figure includes the tool's start-up.
"""

import argparse
import json
import shutil
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.generate import generate, read_pairs, write
from benchmarks.measure import PEERS, bitextlake, measure, peer_python
from bitextlake.display import table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+", type=Path, help="English TAB German")
    parser.add_argument("--pairs", type=int, default=5_000_000)
    parser.add_argument("--slice", type=int, default=100_000)
    parser.add_argument("--work", type=Path, default=Path(__file__).parent / "work")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    python = peer_python(options.work, "dedup")
    run = Path(tempfile.mkdtemp(dir=options.work))
    try:
        planted = write(run / "all.tsv", generate(read_pairs(options.corpus), options.pairs))
        sliced = _write_slice(run, options.slice)
        lake = ("--lake", run / "lake")
        measure(bitextlake("ingest", run / "all.tsv", "--langs", "en-de", "--corpus", "all", *lake), run / "ingest.log")
        ours = measure(bitextlake("dedup", *lake), run / "dedup.log")
        peers = {
            "datatrove": measure([python, PEERS / "datatrove_minhash.py", run / "jsonl", run / "dt"], run / "dt.log"),
            "datasketch": measure([python, PEERS / "datasketch_loop.py", run / "slice.tsv"], run / "ds.log"),
        }
    finally:
        shutil.rmtree(run)

    rate = options.pairs / ours.cpu
    rows = [["bitextlake dedup", options.pairs, ours.wall, ours.cpu, round(rate), None]]
    for name, cost in peers.items():
        rows.append([name, sliced, cost.wall, cost.cpu, round(sliced / cost.cpu), rate * cost.cpu / sliced])
    print(table(["", "pairs", "wall s", "CPU s", "pairs per CPU s", "bitextlake's ratio"], rows))
    print(f"\nPlanted: {dict(planted)}\n\n{ours.output}")
    print("Found in the slice: " + ", ".join(f"{name} {cost.output.split()[-1]}" for name, cost in peers.items()))


def _write_slice(run: Path, size: int) -> int:
    """Writes the first pairs as each peer reads them, and returns their number."""
    with (run / "all.tsv").open("rb") as file:
        lines = list(islice(file, size))
    (run / "slice.tsv").write_bytes(b"".join(lines))
    (run / "jsonl").mkdir()
    documents = (json.dumps({"id": str(n), "text": line.decode().strip()}) + "\n" for n, line in enumerate(lines))
    (run / "jsonl" / "pairs.jsonl").write_text("".join(documents))
    return len(lines)


if __name__ == "__main__":
    main()
