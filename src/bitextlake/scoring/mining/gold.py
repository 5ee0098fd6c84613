"""Precision and recall of a mined corpus, against the pairs that are known to be in its documents."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.display import table
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.shipping import broadcast
from bitextlake.text.normalise import safe

STEPS = 100

_NOT_WORD = re.compile(r"\W+")


def gold_results(pairs: DataFrame, gold: Sequence[Sequence[str]]) -> list[dict[str, Any]]:
    """A row for each threshold. As in the 2012 program, pairs are compared by their word characters in lower case."""
    known = {_key(safe(src), safe(tgt)) for src, tgt in gold}
    shipped = broadcast({key: number for number, key in enumerate(sorted(known))})

    def look_up(batch: pa.RecordBatch) -> Columns:
        found = map(shipped.value.get, map(_key, batch["src"].to_pylist(), batch["tgt"].to_pylist()))
        return {"step": batch["step"], "gold": pa.array(found, pa.int32())}

    step = F.floor(F.round(F.col("publisher_score") * STEPS, 6)).alias("step")
    counted = (
        map_batches(pairs.select("src", "tgt", step), look_up, "step INT, gold INT").groupBy("step", "gold").count()
    )
    by_step = {
        row.step: row[1:] for row in counted.groupBy("step").agg(F.sum("count"), F.collect_list("gold")).collect()
    }
    rows, mined, correct = [], 0, set[int]()
    for number in range(max(by_step), min(by_step) - 1, -1):
        count, found_gold = by_step.get(number, (0, []))
        mined += count
        correct.update(found_gold)
        shares = {"precision": mined, "recall": len(known), "f1": (mined + len(known)) / 2}
        found = {"threshold": number / STEPS, "mined": mined, "correct": len(correct), "gold": len(known)}
        rows.append(found | {name: 100 * len(correct) / whole for name, whole in shares.items()})
    return rows[::-1]


def best_of(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return max(rows, key=lambda row: (row["f1"], row["threshold"]))


def gold_table(rows: Sequence[dict[str, Any]]) -> str:
    best = best_of(rows)
    shown = [row for row in rows if row is best or round(row["threshold"] * STEPS) % 5 == 0]
    names = ["mined", "correct", "precision", "recall", "f1"]
    text = table(
        ["margin from", *names[:-1], "F1"], [[f"{row['threshold']:.2f}", *(row[n] for n in names)] for row in shown]
    )
    verdict = f"The best F1 on {best['gold']:,} gold pairs is {best['f1']:.1f}"
    return f"{text}\n{verdict}, from a margin of {best['threshold']:.2f}."


def _key(src: str, tgt: str) -> tuple[str, str]:
    return _NOT_WORD.sub("", src.lower()), _NOT_WORD.sub("", tgt.lower())
