"""Paired bootstrap between every two systems that were scored alike on one test set."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from bitextlake.base.keys import Key
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord, State, slice_name
from bitextlake.methods.metrics.bootstrap import compare
from bitextlake.text.buffers import Array

VERSION = 1


def metrics_of(state: State, test: Key) -> list[SliceRecord]:
    return [made for made in state.of_table("metrics") if made.key[:3] == test and not made.stale]


def resamples_of(lake: Lake, metrics: Sequence[SliceRecord]) -> dict[Key, Array]:
    columns = lake.table("metrics").schema.partition_columns
    rows = lake.read("metrics", [made.key for made in metrics]).select(*columns, "resamples").collect()
    return {tuple(row[:-1]): np.array(row.resamples) for row in rows}


def are_comparable(one: SliceRecord, other: SliceRecord) -> bool:
    return bool((one.key[4], one.details["signature"]) == (other.key[4], other.details["signature"]))


def compare_systems(lake: Lake, tests: Sequence[Key]) -> None:
    planned = [lake.state.plan("comparisons", test, [f"{slice_name('metrics', test)}/"], VERSION) for test in tests]
    wanted = [
        (made, pairs)
        for made in planned
        if not lake.state.holds(made)
        and (pairs := [pair for pair in permutations(metrics_of(lake.state, made.key), 2) if are_comparable(*pair)])
    ]
    if not wanted:
        return
    resamples = resamples_of(lake, [one for made, _ in wanted for one in metrics_of(lake.state, made.key)])
    pending = Pending(lake)
    for made, pairs in wanted:
        rows = []
        for one, other in pairs:
            found = compare(one.details["score"] - other.details["score"], resamples[one.key], resamples[other.key])
            rows.append({"metric": one.key[4], "system": one.key[3], "baseline": other.key[3], **found._asdict()})
        pending.add(made, rows)
        pending.commit_if_due()
    pending.commit()
