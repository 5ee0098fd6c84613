"""The lines of a test set that a system's training data has too."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.registered import MATCHING_VERSION, screening_mark
from bitextlake.corpus.corpora import keys_of, profiles_of, select_corpora
from bitextlake.corpus.testsets import Test
from bitextlake.engine.session import size_session
from bitextlake.lake.lake import Lake
from bitextlake.lake.pending import Pending
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.dedup.matching import LeakIndex, Side, matched_lines
from bitextlake.text.keys import keys
from bitextlake.translation.systems import find_system

VERSION = 1

_COLUMNS = ("corpus", "pair_id", "src", "tgt")


def record_overlap(lake: Lake, grid: Mapping[Test, Sequence[str]], trained_on: Sequence[str] = ()) -> int:
    """An outside system is taken to know the corpora `trained_on`. Returns how many results are new."""
    pending, count = Pending(lake), 0
    for test, systems in grid.items():
        for name in systems:
            trained = find_system(lake.state, name, test.key[2])
            corpora = select_corpora(lake, test.key[0], trained_on) if trained_on and not trained else []
            inputs = [trained.name] if trained else [corpus.slice_in("pairs") for corpus in corpora]
            made = lake.state.plan(
                "seen_lines", (*test.key, name), [test.registered.name, *inputs], VERSION, MATCHING_VERSION
            )
            if not inputs or lake.state.holds(made):
                continue
            size_session(trained.details["pairs"] if trained else sum(corpus.pairs for corpus in corpora))
            pairs = lake.read("training_pairs", [trained.key]) if trained else lake.read("pairs", keys_of(corpora))
            pairs = reduce(DataFrame.union, _unscreened_text(test, trained), pairs.select(*_COLUMNS))
            rows = seen_lines(test, pairs, [trained.details["profile"]] if trained else profiles_of(corpora))
            made.details["lines"], count = len(rows), count + 1
            pending.add(made, rows)
        test.forget_texts()
    pending.commit()
    return count


def _unscreened_text(test: Test, trained: SliceRecord | None) -> list[DataFrame]:
    """A system's monolingual text, if the test set came too late to be kept out of it."""
    if not trained or screening_mark(test.registered) in trained.details["kept_out"]:
        return []
    language = Direction.parse(trained.key[2]).target
    held = filter(None, map(test.lake.state.slices.get, trained.details["mono"]))
    texts = (test.lake.read(made.table, [made.key]).where(F.col("language") == language) for made in held)
    return [rows.select("corpus", "line", F.lit(""), "text") for rows in texts]


def seen_lines(test: Test, pairs: DataFrame, profiles: Sequence[str]) -> list[dict[str, Any]]:
    """Each line of which a side matches a side of a pair, by the rule that keeps test data out of exports."""
    sources, references = test.texts(test.lake)
    sides = [Side(test.direction.source, sources)]
    sides += [Side(test.direction.target, lines) for lines in zip(*references, strict=True)]
    matches = matched_lines(pairs, ["src", "tgt"], LeakIndex(sides, profiles))
    best = matches.groupBy("test_line").agg(F.max(F.struct("similarity", "corpus", "pair_id"))).collect()
    # The index names one of the lines that share a key.
    key_of = keys(pa.array([line for side in sides for line in side.lines], pa.string())).to_pylist()
    by_key = {key_of[line]: match for line, match in sorted(best, key=lambda row: row[1])}
    found = sorted((by_key[key], at % len(sources) + 1) for at, key in enumerate(key_of) if key in by_key)
    return [{"line": line, **match.asDict()} for line, match in {line: match for match, line in found}.items()]
