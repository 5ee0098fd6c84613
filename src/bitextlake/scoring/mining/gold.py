"""Precision and recall of a mined corpus, against the pairs that are known to be in its documents."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.display import table
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import PAIRS
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.session import broadcast
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.scoring.tables import GOLD_RESULTS, GoldFacts, GoldRow
from bitextlake.text.normalise import safe

VERSION = 2
STEPS = 100

_NOT_WORD = re.compile(r"\W+")


class CompareWithGold(Step[CorpusKey, GoldFacts]):
    def __init__(self, corpus: Corpus, gold: Sequence[Sequence[str]]) -> None:
        self._corpus, self._gold = corpus, gold

    def plan(self, lake: LakeView) -> list[Target[CorpusKey, GoldFacts]]:
        key = self._corpus.key
        return [Target(GOLD_RESULTS, key, [PAIRS.at(key)], [VERSION, self._gold], self._corpus.pairs)]

    def compute(self, due: list[Target[CorpusKey, GoldFacts]], inputs: Inputs) -> Iterator[Output]:
        rows = _results(inputs.read(PAIRS, [self._corpus.key]), self._gold)
        yield Output().add(due[0], GoldFacts(rows=rows), map(dict, rows))


def _results(pairs: DataFrame, gold: Sequence[Sequence[str]]) -> list[GoldRow]:
    """A row for each threshold. As in the 2012 program, pairs are compared by their word characters in lower case."""
    known = {_key(safe(src), safe(tgt)) for src, tgt in gold}
    shipped = broadcast({key: number for number, key in enumerate(sorted(known))})

    def look_up(batch: pa.RecordBatch) -> Columns:
        numbers = map(shipped.value.get, map(_key, batch["src"].to_pylist(), batch["tgt"].to_pylist()))
        return {"step": batch["step"], "gold": pa.array(numbers, pa.int32())}

    step = F.floor(F.round(F.col("publisher_score") * STEPS, 6)).alias("step")
    counted = map_batches(pairs.select("src", "tgt", step), look_up, "step INT, gold INT").groupBy("step", "gold")
    totals = counted.count().groupBy("step").agg(F.sum("count"), F.collect_list("gold")).collect()
    by_step = {step: (count, numbers) for step, count, numbers in totals}
    rows, mined, correct = [], 0, set[int]()
    for number in range(max(by_step), min(by_step) - 1, -1):
        count, gold_numbers = by_step.get(number, (0, []))
        mined += count
        correct.update(gold_numbers)
        wholes = {"precision": mined, "recall": len(known), "f1": (mined + len(known)) / 2}
        shares = {name: 100 * len(correct) / whole for name, whole in wholes.items()}
        rows.append(GoldRow(threshold=number / STEPS, mined=mined, correct=len(correct), gold=len(known), **shares))
    return rows[::-1]


def gold_table(results: GoldFacts) -> str:
    best = results.best
    shown = [row for row in results.rows if row is best or round(row.threshold * STEPS) % 5 == 0]
    rows = [[f"{row.threshold:.2f}", row.mined, row.correct, row.precision, row.recall, row.f1] for row in shown]
    text = table(["margin from", "mined", "correct", "precision", "recall", "F1"], rows)
    return f"{text}\nThe best F1 on {best.gold:,} gold pairs is {best.f1:.1f}, from a margin of {best.threshold:.2f}."


def _key(src: str, tgt: str) -> tuple[str, str]:
    return _NOT_WORD.sub("", src.lower()), _NOT_WORD.sub("", tgt.lower())
