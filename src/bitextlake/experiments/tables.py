"""An experiment's results as the paper lays them out: a table for each metric, and columns for each direction."""

from typing import Any

from bitextlake.display import Grid
from bitextlake.evaluation.options import TITLES, shown
from bitextlake.evaluation.results import p_text, punctuation_warning, with_interval
from bitextlake.lake.state import State


def experiment_rows(state: State, name: str) -> list[dict[str, Any]]:
    held = [made for made in state.of_table("experiments") if made.key[1] == name and not made.stale]
    return [row | {"direction": made.key[2]} for made in held for row in made.details["rows"]]


def stale_experiments(state: State) -> list[str]:
    """A sentence about each."""
    stale = [made for made in state.of_table("experiments") if made.stale]
    return [f"The scores behind the experiment {m.key[1]} ({m.key[2]}) have changed. Run it again." for m in stale]


def experiment_grids(state: State, name: str) -> list[Grid]:
    rows = experiment_rows(state, name)
    return [_grid(name, [row for row in rows if row["metric"] == metric]) for metric in _distinct(rows, "metric")]


def _distinct(rows: list[dict[str, Any]], column: str) -> list[Any]:
    return list(dict.fromkeys(row[column] for row in rows))


def _grid(name: str, rows: list[dict[str, Any]]) -> Grid:
    directions, metric = _distinct(rows, "direction"), rows[0]["metric"]
    lines: list[list[object]] = []
    for section in _distinct(rows, "section"):
        part = [row for row in rows if row["section"] == section]
        cells = {(row["label"], row["direction"]): row for row in part}
        lines.append([f"{section}:", *[""] * (3 * len(directions))])
        for label in _distinct(part, "label"):
            lines.append([label, *(text for each in directions for text in _cell(cells.get((label, each))))])
    selections = _distinct(rows, "selection")
    if len(selections) > 1:
        selections = list(dict.fromkeys(f"{row['label']}: {row['selection']}" for row in rows))
    seeds, baselines = max(len(row["systems"]) for row in rows), {row["baseline"] for row in rows if "baseline" in row}
    notes = [
        f"Training pairs: {'; '.join(selections)}.",
        f"Scores are means of {seeds} seeds. The 95% intervals and p-values resample both lines and seeds."
        if seeds > 1
        else "The 95% intervals and p-values resample the test set's lines. They do not show the noise of training.",
        *[f"Signed differences and p-values are against {', '.join(sorted(baselines))}."] * bool(baselines),
        *punctuation_warning("Each system", max(row["unreachable"] for row in rows)),
        *_distinct(rows, "signature"),
    ]
    headers = ["", *(header for each in directions for header in ("pairs", each, "p"))]
    return Grid(f"{name}: {TITLES[metric]} on {', '.join(_distinct(rows, 'testset'))}", headers, lines, notes)


def _cell(row: dict[str, Any] | None) -> list[object]:
    if not row:
        return [None] * 3
    metric = row["metric"]
    if row["is_relative"]:
        text = with_interval(metric, row["difference"], row["difference_low"], row["difference_high"], "+")
    else:
        text = with_interval(metric, row["score"], row["ci_low"], row["ci_high"])
    spread = "" if row["seed_sd"] is None else f" sd {shown(metric, row['seed_sd'])}"
    return [row["pairs"], text + spread, p_text(row["p_value"]) if "p_value" in row else None]
