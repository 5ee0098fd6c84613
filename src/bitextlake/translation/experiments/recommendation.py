"""The threshold that a staggered experiment recommends, and whether it is better beyond noise."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import correlation

from bitextlake.corpus.choosing.options import SelectionOptions
from bitextlake.corpus.scores import PUBLISHER
from bitextlake.lake import LakeView
from bitextlake.methods.metrics.bootstrap import Difference
from bitextlake.methods.metrics.metric import all_metrics
from bitextlake.scoring.tables import GOLD_RESULTS
from bitextlake.translation.experiments.cells import BASELINE, Cell, CellScores
from bitextlake.translation.tables import ExperimentRow, Recommendation, Verdict

SEEDS = 3
"""The winner and what it is compared with get at least so many, since a bootstrap does not see the noise of tuning."""


def thresholds(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.adds.kind == "cumulative"]


def winners(cells: Sequence[Cell], held_out: Mapping[str, float], metric: str) -> list[Cell]:
    """For each extra corpus. Of equals, the highest threshold wins."""
    merit = all_metrics()[metric].merit
    ranked = sorted(thresholds(cells), key=lambda cell: (merit(held_out[cell.system]), cell.adds.low))
    return list({cell.adds.extra: cell for cell in ranked}.values())


def verdict(gain: Difference, total: Difference, metric: str) -> Verdict:
    """From the differences to the language model alone, and to the baseline."""
    merit = all_metrics()[metric].merit
    beats_control, beats_baseline = (min(merit(each.ci_low), merit(each.ci_high)) > 0 for each in (gain, total))
    if not beats_baseline:
        return "not_better"
    return "better" if beats_control else "language_model_only"


def recommendation(
    lake: LakeView, lake_as_given: str, winner: Cell, rows: Sequence[ExperimentRow], scores: CellScores
) -> Recommendation:
    """From the experiment's rows for one metric."""
    adds, data = winner.adds, winner.data
    gain, total = (scores.difference(winner.system, other) for other in (winner.baseline, BASELINE))
    buckets = [row for row in rows if row.extra == adds.extra and row.low is not None]
    gold = lake.current(GOLD_RESULTS, (data.langs.lang_pair, str(adds.extra)))
    lake_flag = "" if lake_as_given == "lake" else f"--lake {shlex.quote(lake_as_given)} "
    flags = lake_flag + data.as_flags(SelectionOptions)
    return Recommendation(
        **adds.model_dump(include={"extra", "scorer", "method"}),
        threshold=adds.low or 0,
        is_lowest=adds.low == min(row.low or 0 for row in buckets),
        system=next(row.systems[0] for row in buckets if (row.section, row.label) == (winner.section, winner.label)),
        metric=scores.metric,
        has_control=winner.baseline != BASELINE,
        **dict(zip(("gain", "gain_low", "gain_high", "p_value"), gain, strict=True)),
        **dict(zip(("total_gain", "total_gain_low", "total_gain_high"), total, strict=False)),
        verdict=verdict(gain, total, scores.metric),
        command=f"bitextlake export {flags} --out with-{adds.extra}.{data.langs}.tsv",
        best_f1_threshold=gold.facts.best.threshold if gold and adds.scorer in ("margin", PUBLISHER) else None,
        correlations=_correlations(buckets),
    )


def _correlations(buckets: Sequence[ExperimentRow]) -> dict[str, float]:
    """Pearson's, between a bucket's lower edge and its score."""
    curves = defaultdict(list)
    for row in buckets:
        curves[f"{row.kind}, {row.method}"].append((row.low, row.score))
    usable = {name: points for name, points in curves.items() if len(points) > 2 and len({y for _, y in points}) > 1}
    return {name: correlation(*zip(*points, strict=True)) for name, points in usable.items()}
