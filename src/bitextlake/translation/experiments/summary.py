"""An experiment's results as the papers lay them out, in a table for each metric."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bitextlake.base.display import Grid
from bitextlake.lake import LakeView, Table
from bitextlake.methods.metrics.metric import all_metrics
from bitextlake.translation.evaluation.results import p_text, punctuation_warning, with_interval
from bitextlake.translation.tables import EXPERIMENTS, RECOMMENDATIONS, ExperimentKey, ExperimentRow, Recommendation

_ONE_SEED = "The 95% intervals and p-values resample the test set's lines. They do not show the noise of training."


def experiment_rows(lake: LakeView, name: str) -> list[ExperimentRow]:
    return _rows(lake, EXPERIMENTS, name)


def recommendations_of(lake: LakeView, name: str) -> list[Recommendation]:
    return _rows(lake, RECOMMENDATIONS, name)


def _rows(lake: LakeView, table: Table[ExperimentKey, Any], name: str) -> list[Any]:
    held = [each for each in lake.all(table) if each.key.experiment == name and not each.stale]
    return [row.model_copy(update={"direction": each.key.direction}) for each in held for row in each.facts.rows]


def stale_experiments(lake: LakeView) -> list[str]:
    """A sentence about each."""
    return [
        f"The scores or corpora behind the experiment {key.experiment} ({key.direction}) have changed. Run it again."
        for key in (experiment.key for experiment in lake.all(EXPERIMENTS) if experiment.stale)
    ]


def experiment_advice(lake: LakeView, name: str) -> list[list[str]]:
    """The sentences of each recommendation."""
    return [list(_advice(row)) for row in recommendations_of(lake, name)]


def experiment_grids(lake: LakeView, name: str) -> list[Grid]:
    compared, added = [], []
    for at, rows in enumerate(_by("metric", experiment_rows(lake, name)).values()):
        if alone := [row for row in rows if row.design == "compare"]:
            compared.append(_grid(name, alone))
        directions = _by("direction", [row for row in rows if row.design != "compare"])
        added += [_gains_grid(name, part, has_rates=not at) for part in directions.values()]
    return compared + added


def _by(field: str, rows: list[ExperimentRow]) -> dict[str, list[ExperimentRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups


def _grid(name: str, rows: list[ExperimentRow]) -> Grid:
    directions = _by("direction", rows)
    lines: list[list[object]] = []
    for section, part in _by("section", rows).items():
        lines.append([f"{section}:", *[""] * (3 * len(directions))])
        for label, own in _by("label", part).items():
            cells = {row.direction: _cell(row) for row in own}
            lines.append([label, *(text for each in directions for text in cells.get(each, [None] * 3))])
    selections = list(_by("selection", rows))
    if len(selections) > 1:
        selections = list(dict.fromkeys(f"{row.label}: {row.selection}" for row in rows))
    seeds = max(len(row.systems) for row in rows)
    over_seeds = f"Scores are means of {seeds} seeds. The 95% intervals and p-values cover both lines and seeds."
    notes = [f"Training pairs: {'; '.join(selections)}.", over_seeds if seeds > 1 else _ONE_SEED]
    if baselines := {row.baseline for row in rows if row.baseline}:
        notes.append(f"Signed differences and p-values are against {', '.join(sorted(baselines))}.")
    headers = ["", *(header for each in directions for header in ("pairs", each, "p"))]
    title = f"{name}: {all_metrics()[rows[0].metric].title} on {', '.join(_by('testset', rows))}"
    return Grid(title, headers, lines, notes + _last_notes(rows))


def _last_notes(rows: list[ExperimentRow]) -> list[str]:
    return [*punctuation_warning("Each system", max(row.unreachable for row in rows)), *_by("signature", rows)]


def _cell(row: ExperimentRow) -> list[object]:
    text = _gain(row) if row.is_relative else with_interval(row.metric, row.score, row.ci_low, row.ci_high)
    spread = "" if row.seed_sd is None else f" sd {all_metrics()[row.metric].shown(row.seed_sd)}"
    return [row.pairs, text + spread, None if row.p_value is None else p_text(row.p_value)]


def _gain(row: ExperimentRow) -> str:
    return with_interval(row.metric, row.difference or 0, row.difference_low or 0, row.difference_high or 0, sign="+")


def _gains_grid(name: str, rows: list[ExperimentRow], has_rates: bool) -> Grid:
    """Tables 8, 9, 12 and 13 of the ACCURAT report, for one direction."""
    metric, has_held_out = all_metrics()[rows[0].metric], any(row.held_out_score is not None for row in rows)
    headers = ["", "pairs", metric.title, "gain", "p"]
    headers += ["held out"] if has_held_out else []
    headers += ["OOV source", "OOV reference"] if has_rates else []
    lines: list[list[object]] = []
    for section, part in _by("section", rows).items():
        lines.append([f"{section}:", *[""] * (len(headers) - 1)])
        for row in part:
            pairs, score, p_value = _cell(row)
            lines.append(line := [row.label, pairs, score, _gain(row) if p_value else None, p_value])
            if has_held_out:
                line.append(None if row.held_out_score is None else metric.shown(row.held_out_score))
            if has_rates:
                line.append(f"{row.oov_source_tokens:.1f} / {row.oov_source_types:.1f}")
                line.append(f"{row.oov_reference_tokens:.1f} / {row.oov_reference_types:.1f}")
    has_control = rows[0].design == "staggered" and any(row.kind == "language_model" for row in rows)
    seeds = max(len(row.systems) for row in rows)
    notes = [
        "A bucket's gain is over the language model alone, if there is one."
        if has_control
        else "Gains are over the baseline.",
        f"A score with an sd is the mean of {seeds} seeds. Only its interval and p-value show the noise of training."
        if seeds > 1
        else _ONE_SEED,
    ]
    if has_rates:
        notes.append("OOV: the test set's running / distinct words that the pairs lack, in percent.")
    title = f"{name}: {metric.title} on {rows[0].testset} ({rows[0].direction})"
    return Grid(title, headers, lines, notes + _last_notes(rows))


def _advice(row: Recommendation) -> Iterator[str]:
    """The last sentence is its command, if it has one to give."""
    title, choice = all_metrics()[row.metric].title, f"{row.scorer} ≥ {row.threshold:g}"
    gain = with_interval(row.metric, row.gain, row.gain_low, row.gain_high, sign="+")
    total = with_interval(row.metric, row.total_gain, row.total_gain_low, row.total_gain_high, sign="+")
    yield (
        f"On held-out data, {row.extra} ({row.direction}) does best from {choice}, by {row.method}. "
        f"That is the system {row.system}."
    )
    against = "the baseline with the language model alone" if row.has_control else "the baseline"
    in_all = f", and {total} against the baseline" if row.has_control else ""
    yield f"On the test set, that is {gain} {title} against {against} (p = {p_text(row.p_value)}){in_all}."
    if row.correlations:
        listed = "; ".join(f"{name}: {value:+.2f}" for name, value in row.correlations.items())
        yield f"Pearson's correlation of a bucket's lower edge with {title}: {listed}."
    if row.best_f1_threshold is not None:
        yield f"Mining has its best F1 from {row.best_f1_threshold:g}."
    if row.verdict == "better":
        if row.is_lowest:
            yield "No lower threshold was tried, so a corpus with lower scores might gain more."
        yield f"Recommendation: take the pairs with {choice}. This writes them, after the baseline's:"
        yield row.command
    elif row.verdict == "language_model_only":
        yield "No threshold beats the language model alone beyond noise. The gain may all be its."
    else:
        yield "No threshold beats the baseline beyond noise."
