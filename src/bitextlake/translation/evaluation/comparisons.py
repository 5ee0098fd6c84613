"""Paired bootstrap between every two systems that were scored alike on one test set."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from bitextlake.corpus.testsets import TestKey
from bitextlake.lake.inputs import Inputs
from bitextlake.lake.slices import Facts, Target
from bitextlake.lake.step import Output, Step
from bitextlake.lake.view import LakeReader, LakeView
from bitextlake.methods.metrics.bootstrap import compare
from bitextlake.text.buffers import Array
from bitextlake.translation.evaluation.batches import Result, in_batches
from bitextlake.translation.tables import COMPARISONS, METRICS, MetricKey, Score

VERSION = 1


def metrics_of(lake: LakeView, test: TestKey) -> list[Score]:
    return [score for score in lake.all(METRICS, *test) if not score.stale]


def resamples_of(lake: LakeReader, scores: Sequence[Score]) -> dict[MetricKey, Array]:
    rows = lake.read(METRICS, [score.key for score in scores]).select(*MetricKey._fields, "resamples").collect()
    return {MetricKey(*key): np.array(resamples) for *key, resamples in rows}


def are_comparable(one: Score, other: Score) -> bool:
    return (one.key.metric, one.facts.signature) == (other.key.metric, other.facts.signature)


class Compare(Step[TestKey, Facts]):
    def __init__(self, tests: Sequence[TestKey]) -> None:
        self._tests = tests

    def plan(self, lake: LakeView) -> list[Target[TestKey, Facts]]:
        tests = (test for test in self._tests if any(_comparable_pairs(lake, test)))
        return [Target(COMPARISONS, test, [METRICS.under(*test)], [VERSION]) for test in tests]

    def compute(self, due: list[Target[TestKey, Facts]], inputs: Inputs) -> Iterator[Output]:
        pairs = {target.key: list(_comparable_pairs(inputs, target.key)) for target in due}
        resamples = resamples_of(inputs, [score for test in pairs for score in metrics_of(inputs, test)])

        def row(one: Score, other: Score) -> dict[str, object]:
            difference = compare(one.facts.score - other.facts.score, resamples[one.key], resamples[other.key])
            return one.key._asdict() | {"baseline": other.key.system} | difference._asdict()

        return in_batches(Result(target, Facts(), [row(*pair) for pair in pairs[target.key]]) for target in due)


def _comparable_pairs(lake: LakeView, test: TestKey) -> Iterator[tuple[Score, Score]]:
    return (pair for pair in permutations(metrics_of(lake, test), 2) if are_comparable(*pair))
