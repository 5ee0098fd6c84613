"""The corpus-quality paper's Table 1 (sizes) and Table 2 (overlap), from rows of the lake's tables."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from bitextlake.base.display import table

Rows = Sequence[Mapping[str, Any]]
Matrix = dict[tuple[str, str], float]


def sizes_table(stats: Rows, overlap: Rows) -> str:
    unique = {(row["lang_pair"], row["corpus"]): row["unique_pairs"] for row in overlap}
    return table(
        ["languages", "corpus", "distinct pairs", "source tokens", "target tokens", "in no other corpus"],
        [
            [
                *(row[name] for name in ("lang_pair", "corpus", "distinct_pairs", "src_tokens", "tgt_tokens")),
                unique.get((row["lang_pair"], row["corpus"]), row["distinct_pairs"]),
            ]
            for row in stats
        ],
    )


def matrices(stats: Rows, overlap: Rows) -> dict[str, Matrix]:
    """Percentages among the corpora of `stats`, by title.

    There is one matrix for each language pair that has several corpora, and one for the unweighted mean over
    the language pairs that all the corpora share.
    """
    shown = {(row["lang_pair"], row["corpus"]) for row in stats}
    found: dict[str, Matrix] = {}
    for row in sorted(overlap, key=lambda row: row["lang_pair"]):
        if {(row["lang_pair"], row["corpus"]), (row["lang_pair"], row["other"])} <= shown:
            found.setdefault(row["lang_pair"], {})[row["corpus"], row["other"]] = row["percent"]
    names = {name for _, name in shown}
    common = [lang_pair for lang_pair in found if all((lang_pair, name) in shown for name in names)]
    if len(common) > 1:
        means = {cell: mean(found[lang_pair][cell] for lang_pair in common) for cell in found[common[0]]}
        found[f"mean over {', '.join(common)}"] = means
    return found


def matrix_table(matrix: Matrix) -> str:
    names = sorted({name for name, _ in matrix})
    return table(["", *names], [[name, *(matrix.get((name, other)) for other in names)] for name in names])
