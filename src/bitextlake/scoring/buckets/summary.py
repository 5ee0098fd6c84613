"""Buckets as people read them."""

from typing import Any, NamedTuple

from bitextlake.base.keys import Key
from bitextlake.lake.state import State

OOV_COLUMNS = [(side, unit) for side in ("source", "reference") for unit in ("token", "type")]


class Line(NamedTuple):
    """`oov` has a percentage for each of `OOV_COLUMNS`, or nothing."""

    label: str
    low: float | None
    pairs: int | None
    oov: list[float]


def lines_of(state: State, key: Key, kind: str) -> list[Line]:
    """The buckets of one kind from the top down, after the baseline if there is one."""
    buckets, oov = state.get("buckets", key), state.get("oov", key)
    assert buckets
    rates = oov.details["rows"] if oov and not oov.stale else []

    def percents(bucket: dict[str, Any]) -> list[float]:
        found = {row["side"]: row for row in rates if (row["kind"], row["low"]) == (bucket["kind"], bucket["low"])}
        return [found[side][f"{unit}_percent"] for side, unit in OOV_COLUMNS] if rates else []

    lines = [Line("baseline", None, None, percents({"kind": "baseline", "low": None}))] * bool(rates)
    for place, row in enumerate(row for row in buckets.details["rows"] if row["kind"] == kind):
        lines.append(Line(label_of(row, not place), row["low"], row["pairs"], percents(row)))
    return lines


def label_of(bucket: dict[str, Any], is_top: bool) -> str:
    low, high = bucket["low"], bucket["high"]
    return f"≥ {low:g}" if bucket["kind"] == "cumulative" else f"[{low:g}, {high:g}{']' if is_top else ')'}"
