"""How the cost of each command grows with the number of corpora, on the default engine.

    python -m benchmarks.corpora CORPUS.tsv.gz... [--corpora 100 1000] [--lang-pairs 1] [--before PYTHON]

Each corpus has --pairs generated pairs. A tenth of them come from a pool that all corpora draw on, so that it overlaps
with a few others. With several language pairs, each is curated and scored by a command of its own, and the costs are
added up. `--before` is the Python of an environment that has another release.
"""

import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generate import Pair, generate, read_pairs, write
from benchmarks.measure import Cost, measure
from benchmarks.setting import arguments
from bitextlake.base.display import table

TARGETS = ["de", "nl", "sv", "da", "fi", "fr", "es", "it", "pt", "ro", "pl", "cs", "sk", "sl", "hr", "hu", "et", "lv"]
"""The text is German whatever the code, so the rule about languages is skipped."""


def main() -> None:
    parser = arguments(__doc__, pairs=30, peers=None)
    parser.add_argument("--corpora", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--lang-pairs", type=int, choices=range(1, len(TARGETS) + 1), default=1)
    parser.add_argument("--before", type=lambda text: Path(text).absolute())
    parser.add_argument("--keep", type=lambda text: Path(text).absolute(), help="a new folder, to keep the lakes in")
    options = parser.parse_args()
    pythons = ({"before": options.before} if options.before else {}) | {"now": Path(sys.executable)}
    real, lang_pairs = read_pairs(options.corpus), [f"en-{code}" for code in TARGETS[: options.lang_pairs]]
    options.work.mkdir(parents=True, exist_ok=True)
    rows = []
    with TemporaryDirectory(dir=options.work) as temporary:
        for name, python in pythons.items():
            costs = []
            # The first, uncounted round compiles the kernels.
            for folder, count in [("warm-up", 2 * len(lang_pairs)), *((str(n), n) for n in options.corpora)]:
                run = (options.keep or Path(temporary)) / f"{name}-{folder}"
                write_corpora(run, real, count, options.pairs, lang_pairs)
                costs.append(dict(_costs(python, run, lang_pairs)))
            for command in costs[0]:
                cpu = [sum(cost.cpu for cost in each[command]) for each in costs[1:]]
                last = costs[-1][command]
                lines = sum(cost.output.count("\n") for cost in last)
                rows.append([name, command, *cpu, cpu[-1] / cpu[0], sum(cost.wall for cost in last), lines])
    sizes = [f"CPU s, {count:,}" for count in options.corpora]
    print(table(["", "", *sizes, "ratio", f"wall s, {options.corpora[-1]:,}", "lines printed"], rows))


def write_corpora(folder: Path, real: list[Pair], count: int, size: int, lang_pairs: list[str]) -> None:
    """A folder of files for each language pair, and a file to learn lexicons from."""
    pairs, chance = generate(real, count * (size + 1), planted=0), random.Random(0)
    pool = list(islice(pairs, count))
    for number in range(count):
        own = list(islice(pairs, size - size // 10 - 1))
        file = folder / lang_pairs[number % len(lang_pairs)] / f"c{number:05d}.tsv"
        file.parent.mkdir(parents=True, exist_ok=True)
        write(file, iter([*own, own[0], *chance.choices(pool, k=size // 10)]))
    write(folder / "words.tsv", generate(real, 2000, seed=1, planted=0))


def _costs(python: Path, run: Path, lang_pairs: list[str]) -> Iterator[tuple[str, list[Cost]]]:
    def timed(*words: str) -> Cost:
        return measure([python, "-m", "bitextlake", *words], run / f"{words[0]}.log")

    for langs in lang_pairs:  # Uncounted. The lexicon outlasts the corpus that it was learned from.
        timed("ingest", "words.tsv", "--langs", langs, "--corpus", "words")
        timed("lexicon", "--langs", langs)
        timed("remove", "--langs", langs, "--corpus", "words")
    for label in ("first curate", "repeated curate"):
        options = ["--corpus-per-file", "--skip", "wrong_language"]
        yield label, [timed("curate", langs, "--langs", langs, *options) for langs in lang_pairs]
    yield "score", [timed("score", "--langs", langs, "--scorer", "lexacc") for langs in lang_pairs]
    yield "status", [timed("status")]


if __name__ == "__main__":
    main()
