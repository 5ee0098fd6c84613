"""Stored scores as tables, for the terminal and the report."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bitextlake.base.display import Grid
from bitextlake.base.keys import Key
from bitextlake.corpus.corpora import find_testset
from bitextlake.engine.rows import to_arrow
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.metrics.bootstrap import compare
from bitextlake.translation.evaluation.comparisons import are_comparable, metrics_of, resamples_of
from bitextlake.translation.evaluation.flags import FLAGS
from bitextlake.translation.evaluation.options import TITLES, shown
from bitextlake.translation.systems import find_system


def by_system(lake: Lake, table: str, keys: Sequence[Key], column: str) -> dict[str, list[Any]]:
    """A column of `translations` or `segment_scores` for one test set, in the order of the lines."""
    rows, found = to_arrow(lake.read(table, keys).select("system", "line", column)).sort_by("line"), defaultdict(list)
    for system, value in zip(rows["system"].to_pylist(), rows[column].to_pylist(), strict=True):
        found[system].append(value)
    return found


def with_interval(metric: str, score: float, low: float, high: float, sign: str = "") -> str:
    return f"{shown(metric, score, sign)} [{shown(metric, low, sign)}, {shown(metric, high, sign)}]"


def p_text(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def scores_grid(lake: Lake, test: Key, systems: Sequence[str], metrics: Sequence[str], baseline: str | None) -> Grid:
    """A row for each system, with the p-value of each difference from the baseline."""
    held = {made.key[3:]: made for made in metrics_of(lake.state, test) if made.key[3] in systems}
    resamples = resamples_of(lake, list(held.values())) if baseline and len(systems) > 1 else {}
    headers = ["system", *(name for metric in metrics for name in [TITLES[metric], *["p"] * bool(resamples)])]
    signatures = {m: list(dict.fromkeys(s.details["signature"] for k, s in held.items() if k[1] == m)) for m in metrics}

    def cells(made: SliceRecord | None, other: SliceRecord | None) -> list[object]:
        if not made:
            return [None] * (1 + bool(resamples))
        metric, found = made.key[4], made.details
        mark = f" ({signatures[metric].index(found['signature']) + 1})" * (len(signatures[metric]) > 1)
        text = with_interval(metric, found["score"], found["ci_low"], found["ci_high"]) + mark
        if not resamples:
            return [text]
        is_tested = other and other is not made and are_comparable(made, other)
        return [
            text,
            p_text(compare(0, resamples[made.key], resamples[other.key]).p_value) if other and is_tested else None,
        ]

    rows = []
    for system in systems:
        translations, seen = (lake.state.get(table, (*test, system)) for table in ("translations", "seen_lines"))
        row = [cell for metric in metrics for cell in cells(held.get((system, metric)), held.get((baseline, metric)))]  # type: ignore[arg-type]
        counts = [translations and translations.details[name] for name in FLAGS]
        rows.append([system, *row, *counts, seen.details["lines"] if seen and not seen.stale else None])
    notes = [
        f"{TITLES[metric]}{f' ({at})' * (len(found) > 1)}: {signature}"
        for metric, found in signatures.items()
        for at, signature in enumerate(found, 1)
    ]
    notes += [f"p: paired bootstrap against {baseline}."] * bool(resamples)
    notes += _warnings(lake, test, systems)
    title = f"{test[1]} ({test[2]}), {next(iter(held.values())).details['lines']:,} lines"
    return Grid(title, [*headers, *(name.replace("_", " ") for name in FLAGS), "in training"], rows, notes)


def punctuation_warning(who: str, share: float) -> list[str]:
    """`share` is that of the references which the tatoeba normalisation would change."""
    text = (
        f"{who} learned from normalised text, without marks that {share:.0%} of the references have. That costs score."
    )
    return [text] * (share > 0.1)


def _warnings(lake: Lake, test: Key, systems: Sequence[str]) -> list[str]:
    testset, found = find_testset(lake.state, test[0], test[1]), []
    assert testset
    for system in systems:
        trained = find_system(lake.state, system, test[2])
        if trained and trained.details["dev_content"] == testset.fingerprint:
            found.append(f"{system} was tuned on this test set, so its score is too high.")
        made = lake.state.get("translations", (*test, system))
        found += punctuation_warning(system, made.details.get("unreachable", 0) if made else 0)
        for spelling in made.details.get("spellings", []) if made else []:
            found.append(f"Warning: the score of {system} is too low because of {spelling}.")
        if made and {made.details["origin"], made.details.get("model")} & set(testset.facts.chosen_by or []):
            found.append(
                f"{system} also chose this test set, as the sentences that it finds hard. Its score is too low."
            )
    return found


def pivot_grid(lake: Lake, testset: str, pivot: str, tests: Sequence[Key], metric: str) -> Grid:
    """CCEval's Table 4: each system from and into a pivot, with a column for each other language."""
    scores = [made for test in tests for made in metrics_of(lake.state, test) if made.key[4] == metric]
    cells = {(made.key[3], made.key[2]): made.details for made in scores}
    others = sorted({code for _, direction in cells for code in direction.split("-")} - {pivot})
    rows: list[list[object]] = []
    for system in sorted({system for system, _ in cells}):
        for way, pattern in (("from", f"{pivot}-{{}}"), ("to", f"{{}}-{pivot}")):
            found = [cells.get((system, pattern.format(other))) for other in others]
            if any(found):
                rows.append([system, f"{way} {pivot}", *(cell and shown(metric, cell["score"]) for cell in found)])
    is_mixed = len({(key[1], found["signature"]) for key, found in cells.items()}) > len({key[1] for key in cells})
    notes = ["Some scores of one direction have different signatures, and cannot be compared."] * is_mixed
    return Grid(f"{testset}: {TITLES[metric]}", ["system", "", *others], rows, notes)
