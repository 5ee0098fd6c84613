"""How LEXACC's lexicons do on ParaCrawl's German labels, and how well `mine` finds the 2012 program's gold pairs.

    python -m benchmarks.accuracy DATA [--no-labse]

DATA is the folder that docs/internals/development.md describes.
"""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from deltalake import DeltaTable

from benchmarks.filtering.corpora import good_and_misaligned, labelled
from benchmarks.filtering.figures import auc
from bitextlake.app.cli import run_command
from bitextlake.base.display import table

ORIGINAL_F1 = {"news-10to1": 67.1, "captions-10to1": 69.4, "captions-100to1": 78.7}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--no-labse", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        original = options.data / "lexacc-original"
        _run("lexicon --langs en-de --label original --dic", original / "dict", "--res", original / "res")
        results = [_mining(original, not options.no_labse), _scoring(options.data, not options.no_labse)]
    print("", *results, sep="\n\n")


def _run(command: str, *more: object) -> None:
    if code := run_command([*command.split(), *map(str, more)]):
        raise SystemExit(code)


def _column(name: str, column: str, order: str, **equal: str) -> list[float]:
    rows = DeltaTable(f"lake/{name}").to_pyarrow_dataset().to_table().sort_by(order).to_pylist()
    return [row[column] for row in rows if equal.items() <= row.items()]


def _scoring(data: Path, labse: bool) -> str:
    file, scope = data / "paracrawl-human/v6-1/en-de.tsv.gz", "--langs en-de --corpus"
    _run(f"ingest {scope} web --src-col 3 --tgt-col 4 --score-col 5", file)
    _run(f"ingest {scope} train --format tsv", data / "train-en-de")
    _run(f"lexicon {scope} train,web")
    scorers = {name: name for name in ["publisher", "lexacc", *["labse"] * labse]}
    scorers |= {"imported": "lexacc --lexicon original", "original": "lexacc --lexicon original --original"}
    labels, rows = labelled(data, "de")[0].labels, []
    for name, scorer in scorers.items():
        _run(f"score {scope} web --scorer {scorer} --save-as {name}")
        place = {"corpus": "web", "scorer": name}
        lines, scores = (np.array(_column("scores", column, "pair_id", **place)) for column in ("pair_id", "score"))
        good, misaligned = good_and_misaligned(labels[lines - 1])
        rows.append([name, f"{auc(scores, good, misaligned):.3f}", f"{auc(scores, good, ~good):.3f}"])
    return table(["scorer", "good against misaligned", "good against the rest"], rows)


def _mining(original: Path, labse: bool) -> str:
    rows = []
    for name, theirs in ORIGINAL_F1.items():
        folder = original / "sets" / name
        given = ["--src", folder / "en.txt", "--tgt", folder / "de.txt"] if "10to1" in name else _as_documents(folder)
        rows.append([name, theirs, None, None])
        for at, extra in enumerate(["", *["--rescore labse"] * (labse and "10to1" in name)]):
            _run(f"mine --langs en-de --corpus {name} --one-per-line {extra} --gold", folder / "gold.tsv", *given)
            rows[-1][2 + at] = max(_column("gold_results", "f1", "threshold", corpus=name))
    return table(["best F1", "the 2012 program", "mine", "mine --rescore labse"], rows)


def _as_documents(folder: Path) -> list[object]:
    """Aligned documents of 25 lines."""
    for code in ("en", "de"):
        lines = (folder / f"{code}.txt").read_bytes().splitlines(keepends=True)
        for at in range(0, len(lines), 25):
            Path(f"{code}{at}.txt").write_bytes(b"".join(lines[at : at + 25]))
    Path("alignment").write_text("".join(f"en{at}.txt\tde{at}.txt\n" for at in range(0, len(lines), 25)))
    return ["--alignment", "alignment"]


if __name__ == "__main__":
    main()
