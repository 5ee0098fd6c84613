"""How well `quality` tells the pairs that ParaCrawl's evaluators called good from the rest, as shipped and fitted.

    python -m benchmarks.quality DATA [--no-labse] [--languages CODE ...]

DATA is the folder that docs/internals/development.md describes.
"""

import argparse
import gzip
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import numpy as np
from deltalake import DeltaTable
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from bitextlake.app.cli import run_command
from bitextlake.base.display import table

UNSEEN = ("bg", "hr", "is", "mt", "sl")
"""The shipped model has seen no label in these."""
FEW_LABELS, DRAWS = 200, 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute() / "paracrawl-human")
    parser.add_argument("--no-labse", action="store_true")
    parser.add_argument("--languages", nargs="+", default=UNSEEN)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        found = _measure(options.data, sorted(options.languages), not options.no_labse)
    rows = [[name, *(f"{value:.3f}" for value in (*values, np.mean(values)))] for name, values in found.items()]
    print("", table(["good against the rest", *sorted(options.languages), "mean"], rows), sep="\n")


def _measure(data: Path, codes: Sequence[str], labse: bool) -> dict[str, list[float]]:
    """Each figure, for each language."""
    lines = {code: _lines(data / f"v6-1/en-{code}.tsv.gz") for code in codes}
    good = {code: _is_good(lines[code]) for code in codes}
    for code in codes:
        for corpus in ("v3", "v6-1"):
            if (file := data / f"{corpus}/en-{code}.tsv.gz").exists():
                _run(f"ingest --langs en-{code} --corpus {corpus} --src-col 3 --tgt-col 4", file)
    _run("check --corpus v6-1")
    shipped = _scores(codes)
    found = {"AUC as shipped": [roc_auc_score(good[code], shipped[code]) for code in codes]}

    gains = []
    for draw in range(DRAWS):
        labelled, others = np.split(np.random.RandomState(draw).permutation(1000), [FEW_LABELS])
        _fit(f"few{draw}", {code: [lines[code][at] for at in labelled] for code in codes})
        both = _scores(codes), shipped
        aucs = [[roc_auc_score(good[code][others], scores[code][others]) for code in codes] for scores in both]
        gains.append(np.subtract(*aucs))
    found[f"gain from {FEW_LABELS} labels, on the other pairs"] = np.mean(gains, axis=0).tolist()

    _fit("all", lines)
    found["AUC of audit fit"] = _of_models("auc")
    if labse:
        _run("audit fit --audit all --vectors")
        found["AUC of audit fit --vectors"] = _of_models("auc")
    found["its kappa with the labels"] = _of_models("kappa")
    again = {code: _is_good(_lines(data / f"v6-2/en-{code}.tsv.gz")) for code in codes}
    return found | {"the second labelling's kappa": [cohen_kappa_score(good[code], again[code]) for code in codes]}


def _run(command: str, *more: object) -> None:
    if code := run_command([*command.split(), *map(str, more)]):
        raise SystemExit(code)


def _lines(file: Path) -> list[bytes]:
    return gzip.decompress(file.read_bytes()).split(b"\n")[:-1]


def _is_good(lines: Sequence[bytes]) -> np.ndarray:
    return np.array([line.split(b"\t")[5] in (b"V", b"F") for line in lines])


def _fit(audit: str, lines: dict[str, list[bytes]]) -> None:
    Path(audit).mkdir()
    for code, own in lines.items():
        Path(f"{audit}/en-{code}.tsv").write_bytes(b"\n".join([*own, b""]))
    columns = "--src-col 3 --tgt-col 4 --label-col 6"
    _run(f"audit import {audit} --audit {audit} --corpus v6-1 --scheme paracrawl --annotator first {columns}")
    _run(f"audit fit --audit {audit}")


def _scores(codes: Sequence[str]) -> dict[str, np.ndarray]:
    _run("score --corpus v6-1 --scorer quality")
    rows = _rows("scores", "pair_id", scorer="quality")
    return {code: np.array([row["score"] for row in rows if row["lang_pair"] == f"en-{code}"]) for code in codes}


def _of_models(column: str) -> list[float]:
    return [row[column] for row in _rows("quality_models", "lang_pair")]


def _rows(name: str, order: str, **equal: str) -> list[dict]:
    partitions = [(column, "=", value) for column, value in equal.items()]
    return DeltaTable(f"lake/{name}").to_pyarrow_dataset(partitions or None).to_table().sort_by(order).to_pylist()


if __name__ == "__main__":
    main()
