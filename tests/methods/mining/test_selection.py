import random
from collections import Counter

import pytest

from bitextlake.methods.mining import selection
from bitextlake.methods.mining.candidates import with_margin

_chance = random.Random(0)
SCORES = {(_chance.randrange(40), _chance.randrange(40)): _chance.randrange(10) / 10 for _ in range(150)}


@pytest.fixture
def checkpoint(work):
    reader = work.reader()
    reader.resize(100)
    with reader.scratch_space() as scratch:
        yield scratch.checkpoint


@pytest.mark.parametrize(("repeats", "one_task"), [(1, 1000), (1, 30), (2, 30)])
def test_the_same_pairs_as_a_walk_from_the_best_down(spark, checkpoint, monkeypatch, repeats, one_task):
    uses, expected = Counter(), set()
    for src, tgt in sorted(SCORES, key=lambda pair: (-SCORES[pair], pair)):
        if max(uses["src", src], uses["tgt", tgt]) < repeats:
            uses.update([("src", src), ("tgt", tgt)])
            expected.add((src, tgt))
    monkeypatch.setattr(selection, "ONE_TASK_ROWS", one_task)
    ddl = "src_key BIGINT, tgt_key BIGINT, src_place BIGINT, tgt_place BIGINT, margin DOUBLE"
    rows, count = checkpoint(spark.createDataFrame([(*pair, *pair, score) for pair, score in SCORES.items()], ddl))
    assert {row[:2] for row in selection.select(rows, count, repeats, checkpoint).collect()} == expected


def test_margins(spark, checkpoint):
    def mean_of_nearest(side, key):
        return sum([*sorted((s for pair, s in SCORES.items() if pair[side] == key), reverse=True), *[0.2] * 4][:4]) / 4

    margins = {
        (a, b): (s - (mean_of_nearest(0, a) + mean_of_nearest(1, b)) / 2) * 4 / 3 for (a, b), s in SCORES.items()
    }
    rows = [(*pair, round(score * 10**6)) for pair, score in SCORES.items()]
    found = with_margin(
        spark.createDataFrame(rows, "src_key BIGINT, tgt_key BIGINT, score BIGINT"), 0.2, 0.11, checkpoint
    )
    expected = {pair: margin for pair, margin in margins.items() if margin >= 0.11}
    assert {row[:2]: row.margin for row in found.collect()} == pytest.approx(expected, abs=1e-6)
