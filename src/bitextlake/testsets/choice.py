"""Chooses the rows with the most merit that keep the quotas and distributions: an integer programme.

Domain quotas are exact. Every other goal may be missed at a price above any merit, so there is always an answer.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from bitextlake.testsets.goals import TOLERANCE, Aim
from bitextlake.text.buffers import Array

_TOPIC_WEIGHT = 200
_UNDECIDED = 300
_MOST_NODES = 200


def choose(
    rows: pa.Table, merit: Array, quotas: Mapping[str, int], aims: Sequence[Aim], per_topic: int, drawn: bool = False
) -> Array:
    """The positions of the chosen rows. Merit is from 0 to 1.

    With `drawn`, the rows have been chosen to these aims already, and where they fall short, no more is asked.
    """
    from scipy import sparse  # noqa: PLC0415
    from scipy.optimize import Bounds, LinearConstraint, linprog, milp  # noqa: PLC0415

    size = sum(quotas.values())
    domains, names = _members(rows["domain"])
    wanted = np.array([quotas.get(name, 0) for name in names])
    topics, names = _members(rows["topic"])
    topics = topics[[at for at, name in enumerate(names) if name]]

    # Each soft goal is a row of `limits @ x <= bounds`.
    limits, bounds = [-topics], list(-np.minimum(topics.sum(axis=1), per_topic))
    weights: list[float] = [_TOPIC_WEIGHT] * topics.shape[0]
    for aim in aims:
        slack, reached = (0.6 * TOLERANCE, [aim.values.mean()]) if drawn else (0.2 * TOLERANCE, [])
        limits.append(sparse.csr_array(np.array([aim.values, -aim.values])))
        bounds += [size * max([aim.mean + slack, *reached]), -size * min([aim.mean - slack, *reached])]
        weights += [aim.weight] * 2
    soft = sparse.hstack([sparse.vstack(limits), -sparse.eye_array(len(bounds))], format="csc")
    exact = sparse.hstack([domains, sparse.csr_array((len(wanted), len(bounds)))], format="csc")
    costs, upper = np.concatenate([-merit, weights]), np.concatenate([np.ones(len(rows)), np.full(len(bounds), np.inf)])
    relaxed = linprog(costs, soft, bounds, exact, wanted, np.column_stack([0 * costs, upper]), method="highs-ds")

    # All but a few rows are clearly in or out. Only those few go on to the search in whole numbers.
    shares, firmness = relaxed.x[: len(rows)], abs(relaxed.lower.marginals + relaxed.upper.marginals)[: len(rows)]
    is_split = abs(shares - shares.round()) > 1e-9
    undecided = np.lexsort((firmness, ~is_split))[: is_split.sum() + _UNDECIDED]
    chosen = np.append(shares.round(), np.zeros(len(bounds)))
    free = np.append(undecided, np.arange(len(rows), len(costs)))
    chosen[free] = 0
    remaining = wanted - exact @ chosen
    solution = milp(
        costs[free],
        integrality=free < len(rows),
        bounds=Bounds(0, upper[free]),
        constraints=[
            LinearConstraint(soft[:, free], ub=bounds - soft @ chosen),
            LinearConstraint(exact[:, free], remaining, remaining),
        ],
        options={"node_limit": _MOST_NODES, "mip_rel_gap": 1e-3},
    )
    chosen[free] = solution.x.round()
    return np.flatnonzero(chosen[: len(rows)])


def _members(column: pa.ChunkedArray) -> tuple[Any, list[str]]:
    """A sparse row of ones and zeros for each distinct value."""
    from scipy import sparse  # noqa: PLC0415

    coded = column.combine_chunks().dictionary_encode()
    places = (coded.indices.to_numpy(), np.arange(len(coded)))
    return sparse.csr_array((np.ones(len(coded)), places)), coded.dictionary.to_pylist()
