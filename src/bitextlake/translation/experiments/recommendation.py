"""The threshold that a staggered experiment recommends, and whether it is better beyond noise."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import correlation
from typing import Any

from bitextlake.corpus.choosing.options import SelectionOptions
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.lake.state import State
from bitextlake.methods.metrics.bootstrap import Difference
from bitextlake.scoring.tables import GoldFacts
from bitextlake.translation.experiments.cells import Cell
from bitextlake.translation.experiments.enrichment import BASELINE
from bitextlake.translation.experiments.scores import CellScores

SEEDS = 3
"""The winner and what it is compared with get at least so many, since a bootstrap does not see the noise of tuning."""


def thresholds(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.facts.get("kind") == "cumulative"]


def winners(cells: Sequence[Cell], held_out: Mapping[str, float], metric: str) -> list[Cell]:
    """For each extra corpus. Of equals, the highest threshold wins."""
    ranked = sorted(thresholds(cells), key=lambda cell: (_sign(metric) * held_out[cell.system], cell.facts["low"]))
    return list({cell.facts["extra"]: cell for cell in ranked}.values())


def _sign(metric: str) -> int:
    return -1 if metric == "ter" else 1


def verdict(gain: Difference, total: Difference, metric: str) -> str:
    """From the differences to the language model alone, and to the baseline."""
    beats = [min(_sign(metric) * found.ci_low, _sign(metric) * found.ci_high) > 0 for found in (gain, total)]
    return "better" if all(beats) else "language_model_only" if beats[1] else "not_better"


def recommendation(
    state: State, lake: str, winner: Cell, rows: Sequence[Mapping[str, Any]], scores: CellScores
) -> dict[str, Any]:
    """A row of `recommendations`, from the rows of `experiments` for one metric."""
    facts, metric, data = winner.facts, rows[0]["metric"], winner.data
    gain, total = (scores.difference(winner.system, other) for other in (winner.baseline, BASELINE))
    own = [row for row in rows if row["extra"] == facts["extra"]]
    gold = state.get("gold_results", (data.langs.lang_pair, facts["extra"]))
    has_gold = gold and not gold.stale and facts["scorer"] in ("margin", PUBLISHER)
    selection = ("" if lake == "lake" else f"--lake {shlex.quote(lake)} ") + data.as_flags(SelectionOptions)
    return {
        **{name: facts[name] for name in ("extra", "scorer", "method")},
        "threshold": facts["low"],
        "is_lowest": facts["low"] == min(row["low"] for row in own if "low" in row),
        "metric": metric,
        "has_control": winner.baseline != BASELINE,
        **dict(zip(("gain", "gain_low", "gain_high", "p_value"), gain, strict=True)),
        **dict(zip(("total_gain", "total_gain_low", "total_gain_high"), total, strict=False)),
        "verdict": verdict(gain, total, metric),
        "command": f"bitextlake export {selection} --out with-{facts['extra']}.{data.langs}.tsv",
        "system": next(
            row["systems"][0] for row in rows if row["section"] == winner.section and row["label"] == winner.label
        ),
        "best_f1_threshold": GoldFacts(**gold.details).best.threshold if gold and has_gold else None,
        "correlations": _correlations(own),
    }


def _correlations(rows: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Pearson's, between a bucket's lower edge and its score."""
    curves = defaultdict(list)
    for row in (row for row in rows if "low" in row):
        curves[f"{row['kind']}, {row['method']}"].append((row["low"], row["score"]))
    usable = {name: points for name, points in curves.items() if len(points) > 2 and len({y for _, y in points}) > 1}
    return {name: correlation(*zip(*points, strict=True)) for name, points in usable.items()}
