"""What keeping test data out costs and removes, against a release that compared only whole lines.

    python -m benchmarks.leaks CORPUS.tsv.gz... --ntrex NTREX --before PYTHON [--repeats 3]

All of NTREX is registered. `--before` is the Python of an environment that has bitextlake 0.1.0. Each export's cost is
the median of the repeats, which take turns on Spark. It prints the pairs that only today's rule leaves out.
"""

import argparse
import gzip
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from benchmarks.generate import read_pairs
from benchmarks.measure import Cost, measure
from benchmarks.setting import print_costs
from bitextlake.methods.dedup.forms import Texts
from bitextlake.methods.dedup.lookup import SentenceIndex
from bitextlake.methods.dedup.matching import TEST_THRESHOLD, LeakIndex, Side
from bitextlake.text.keys import keys
from bitextlake.text.normalise import PROFILES

_NTREX_FILES = {"en": "newstest2019-src.eng.txt.gz", "de": "newstest2019-ref.deu.txt.gz"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+", type=_absolute, help="English TAB German")
    parser.add_argument("--ntrex", type=_absolute, required=True)
    parser.add_argument("--before", type=_absolute, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--work", type=_absolute, default=Path(__file__).parent / "work", help="it keeps the lake")
    options = parser.parse_args()
    _compare_kernels(options.corpus, options.ntrex)
    (options.work / "leaks").mkdir(parents=True, exist_ok=True)
    _compare_exports(options.work / "leaks", options)


def _absolute(path: str) -> Path:
    return Path(path).absolute()


def _compare_kernels(corpus: Sequence[Path], ntrex: Path) -> None:
    safe = PROFILES["safe"].apply
    columns = zip(_NTREX_FILES, zip(*read_pairs(corpus), strict=True), strict=True)
    texts = [Texts(language, safe(pa.array(column))) for language, column in columns]
    sides = [
        Side(language, gzip.decompress((ntrex / name).read_bytes()).decode().rstrip().split("\r\n"))
        for language, name in _NTREX_FILES.items()
    ]
    whole_lines = SentenceIndex(safe(pa.array([line for side in sides for line in side.lines])), TEST_THRESHOLD)
    index = LeakIndex(sides, ["safe"])
    before = _least_seconds(lambda: [whole_lines.find(side.texts, keys(side.texts)) for side in texts])
    now = _least_seconds(lambda: index.best_matches(*texts))
    print(f"Kernels alone, in CPU seconds: whole lines {before:.3f}, today's rule {now:.3f}, ratio {now / before:.2f}")


def _least_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(7):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return min(seconds)


def _compare_exports(folder: Path, options: argparse.Namespace) -> None:
    pythons = {"before": options.before, "now": sys.executable}

    def run(name: str, *words: object) -> Cost:
        command = [pythons[name], "-m", "bitextlake", *words, "--lake", name]
        return measure(command, folder / "log", {"BITEXTLAKE_ENGINE": "spark"})

    if not (folder / "now").exists():
        run("before", "ingest", *options.corpus, "--langs", "en-de", "--corpus", "train")
        run("before", "testset", "add", options.ntrex, "--pivot", "en")
        shutil.copytree(folder / "before", folder / "now")
    costs: dict[str, list[Cost]] = {name: [] for name in pythons}
    for _ in range(options.repeats):
        for name in pythons:
            (folder / f"{name}.tsv").unlink(missing_ok=True)  # Or the export would be skipped.
            costs[name].append(run(name, "export", "--langs", "en-de", "--out", f"{name}.tsv"))
    print_costs({name: sorted(runs, key=lambda cost: cost.cpu)[len(runs) // 2] for name, runs in costs.items()})
    print(", ".join(f"{name}: {runs[0].peak / 1e6:,.0f} MB" for name, runs in costs.items()), "at most in one process")

    before, now = ((folder / f"{name}.tsv").read_text("utf-8").split("\n")[:-1] for name in pythons)
    print(f"{len(before):,} pairs were exported before. Now {len(before) - len(now):,} more are left out:")
    print("\n".join(sorted(set(before) - set(now))))


if __name__ == "__main__":
    main()
