"""An experiment's results as the papers lay them out, in a table for each metric."""

from typing import Any

from bitextlake.base.display import Grid
from bitextlake.lake.state import State
from bitextlake.translation.evaluation.options import TITLES, shown
from bitextlake.translation.evaluation.results import p_text, punctuation_warning, with_interval

_ONE_SEED = "The 95% intervals and p-values resample the test set's lines. They do not show the noise of training."


def experiment_rows(state: State, name: str, table: str = "experiments") -> list[dict[str, Any]]:
    held = [made for made in state.of_table(table) if made.key[1] == name and not made.stale]
    return [row | {"direction": made.key[2]} for made in held for row in made.details["rows"]]


def experiment_advice(state: State, name: str) -> list[list[str]]:
    """The sentences of each recommendation."""
    return [_advice(row) for row in experiment_rows(state, name, "recommendations")]


def experiment_grids(state: State, name: str) -> list[Grid]:
    rows = experiment_rows(state, name)
    by_metric = [_having(rows, "metric", metric) for metric in _distinct(rows, "metric")]
    compared = [_grid(name, part) for found in by_metric if (part := _having(found, "design", "compare"))]
    added = [[row for row in found if row["design"] != "compare"] for found in by_metric]
    return compared + [
        _gains_grid(name, _having(found, "direction", direction), has_rates=not at)
        for at, found in enumerate(added)
        for direction in _distinct(found, "direction")
    ]


def _having(rows: list[dict[str, Any]], column: str, value: object) -> list[dict[str, Any]]:
    return [row for row in rows if row[column] == value]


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
        f"Scores are means of {seeds} seeds. The 95% intervals and p-values cover both lines and seeds."
        if seeds > 1
        else _ONE_SEED,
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


def _gains_grid(name: str, rows: list[dict[str, Any]], has_rates: bool) -> Grid:
    """Tables 8, 9, 12 and 13 of the ACCURAT report, for one direction."""
    metric, has_held_out = rows[0]["metric"], any("held_out_score" in row for row in rows)
    headers = ["", "pairs", TITLES[metric], "gain", "p", *["held out"] * has_held_out]
    headers += ["OOV source", "OOV reference"] * has_rates
    lines: list[list[object]] = []
    for section in _distinct(rows, "section"):
        lines.append([f"{section}:", *[""] * (len(headers) - 1)])
        for row in _having(rows, "section", section):
            pairs, score, p_value = _cell(row)
            gain = _cell(row | {"is_relative": True, "seed_sd": None})[1] if p_value else None
            held_out = [shown(metric, row["held_out_score"]) if "held_out_score" in row else None] * has_held_out
            rates = [f"{row[f'oov_{s}_tokens']:.1f} / {row[f'oov_{s}_types']:.1f}" for s in ("source", "reference")]
            lines.append([row["label"], pairs, score, gain, p_value, *held_out, *rates * has_rates])
    is_staggered, seeds = rows[0]["design"] == "staggered", max(len(row["systems"]) for row in rows)
    has_control = is_staggered and any(row["kind"] == "language_model" for row in rows)
    notes = [
        "A bucket's gain is over the language model alone, if there is one."
        if has_control
        else "Gains are over the baseline.",
        f"A score with an sd is the mean of {seeds} seeds. Only its interval and p-value show the noise of training."
        if seeds > 1
        else _ONE_SEED,
        *["OOV: the test set's running / distinct words that the pairs lack, in percent."] * has_rates,
        *punctuation_warning("Each system", max(row["unreachable"] for row in rows)),
        *_distinct(rows, "signature"),
    ]
    return Grid(f"{name}: {TITLES[metric]} on {rows[0]['testset']} ({rows[0]['direction']})", headers, lines, notes)


def _advice(found: dict[str, Any]) -> list[str]:
    """A recommendation in sentences. The last is its command, if it has one to give."""
    metric, title, best_f1 = found["metric"], TITLES[found["metric"]], found["best_f1_threshold"]
    choice = f"{found['scorer']} ≥ {found['threshold']:g}"
    gain, total = (
        with_interval(metric, found[n], found[f"{n}_low"], found[f"{n}_high"], "+") for n in ("gain", "total_gain")
    )
    against = "the baseline with the language model alone" if found["has_control"] else "the baseline"
    lines = [
        f"On held-out data, {found['extra']} ({found['direction']}) does best from {choice}, by {found['method']}. "
        f"That is the system {found['system']}.",
        f"On the test set, that is {gain} {title} against {against} (p = {p_text(found['p_value'])})"
        + f", and {total} against the baseline" * found["has_control"]
        + ".",
    ]
    if found["correlations"]:
        listed = "; ".join(f"{name}: {value:+.2f}" for name, value in found["correlations"].items())
        lines.append(f"Pearson's correlation of a bucket's lower edge with {title}: {listed}.")
    lines += [] if best_f1 is None else [f"Mining has its best F1 from {best_f1:g}."]
    lines += ["No lower threshold was tried, so a corpus with lower scores might gain more."] * (
        found["is_lowest"] and found["verdict"] == "better"
    )
    endings = {
        "better": [
            f"Recommendation: take the pairs with {choice}. This writes them, after the baseline's:",
            found["command"],
        ],
        "language_model_only": ["No threshold beats the language model alone beyond noise. The gain may all be its."],
        "not_better": ["No threshold beats the baseline beyond noise."],
    }
    return lines + endings[found["verdict"]]
