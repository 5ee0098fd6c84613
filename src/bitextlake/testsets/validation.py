"""CCEval's Figure 3: whether a metric ranks systems more as people do on the hardest sentences."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bitextlake.text.buffers import Array


def tau_like(human: Array, metric: Array) -> float | None:
    """WMT's: pairs of systems that people tie are left out, and a tie of the metric is discordant. None if all are."""
    by_people, by_metric = (np.sign(np.subtract.outer(scores, scores).round(10)) for scores in (human, metric))
    is_ranked = by_people != 0
    return float(np.where(by_people == by_metric, 1, -1)[is_ranked].mean()) if is_ranked.any() else None


def validate(
    human: Array,
    statistics: Array,
    score: Callable[[Array], float],
    orders: dict[str, Array],
    percents: Sequence[float],
    subsets: int,
    seed: int,
) -> list[dict[str, Any]]:
    """`human` and `statistics` are by system and line. Each of `orders` lists the lines in the order to take them."""
    chance, count, rows = np.random.RandomState(seed), human.shape[1], []

    def tau(lines: Array) -> float | None:
        return tau_like(human[:, lines].mean(axis=1), np.array(list(map(score, statistics[:, lines].sum(axis=1)))))

    for percent in percents:
        size = max(1, round(count * percent / 100))
        draws = (tau(chance.permutation(count)[:size]) for _ in range(subsets if size < count else 1))
        random = np.array([value for value in draws if value is not None])
        row: dict[str, Any] = {"percent": percent, "lines": size} | {
            n: tau(order[:size]) for n, order in orders.items()
        }
        if len(random):
            row |= dict(zip(("random_low", "random_high"), np.percentile(random, [2.5, 97.5]).tolist(), strict=True))
            row |= {"random": float(random.mean()), "random_sd": float(random.std())}
            row["as_good"] = None if row["hardest"] is None else float((random >= row["hardest"] - 1e-9).mean())
        rows.append(row)
    return rows
