"""Scores the pairs of a corpus that meet a condition and have no score yet."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.fingerprints import fingerprint
from bitextlake.corpus.conditions import Condition
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.rows import join_side, small_frame, to_arrow
from bitextlake.engine.session import size_session
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.resume import Rounds, resumable
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.scoring.rows import SCORED_DDL, as_rows_of, scored
from bitextlake.scoring.scorer import ShippedScorer

TASK_PAIRS = 1_000_000

_BINS = 50_000


def compute_scores(
    lake: Lake, corpus: Corpus, scorer: ShippedScorer, where: str | None, made: SliceRecord
) -> int | None:
    """Returns how many pairs were scored, or None if there was nothing to look at.

    Scores rest on the pairs and the scorer alone. What the condition read may change, and they stay.
    """
    before = lake.state.slices.get(made.name)
    earlier = before if before and not before.stale and before.details["basis"] == made.details["basis"] else None
    count, selections = (earlier.details["pairs"], earlier.details["selections"]) if earlier else (0, [])
    if count == corpus.pairs:
        return None
    condition = Condition(lake, [corpus], where)
    selection = fingerprint(where, [lake.state.fingerprint_of(name) for name in condition.inputs if name != made.name])
    if selection in selections:
        return None

    size_session(corpus.pairs)
    made.fingerprint = fingerprint(earlier.fingerprint if earlier else made.fingerprint, selection)
    with (
        resumable(lake, made.name, made.fingerprint) as rounds,
        scratch_space(lake) as scratch,
        users_sql("Scoring failed"),
    ):
        pairs, due = lake.read("pairs", [corpus.key]), None
        if where or earlier:
            scored_before = lake.read("scores", [made.key] if earlier else []).select("pair_id")
            due, _ = scratch.checkpoint(condition.pairs(lake).select("pair_id").join(scored_before, "pair_id", "anti"))
        found = _in_rounds(pairs, due, corpus, scorer, rounds, lake)
        files = lake.stage("scores", as_rows_of(made, found))
        added = sum(file.rows for file in files)
        made.details |= {"pairs": count + added, "selections": [*selections, selection]}
        if earlier and not added:
            made.fingerprint = earlier.fingerprint
        lake.commit([Change("scores", [made], files + (lake.table("scores").files([made.key]) if earlier else []))])
    return added


def _in_rounds(
    pairs: DataFrame, due: DataFrame | None, corpus: Corpus, scorer: ShippedScorer, rounds: Rounds, lake: Lake
) -> DataFrame:
    """A round is a range of ids. A histogram sizes it by the pairs that are `due`, wherever those lie."""
    shift = (corpus.lines // _BINS).bit_length()
    counted = to_arrow((pairs if due is None else due).groupBy(F.shiftright("pair_id", shift)).count())
    bins, counts = (column.to_numpy() for column in counted.sort_by(counted.column_names[0]).columns)
    if not len(bins):
        return small_frame([], SCORED_DDL)
    firsts, before = np.append(bins, bins[-1] + 1) << shift, np.cumsum(counts) - counts
    scorer.ship(lake)

    def rows_of(start: int, end: int) -> DataFrame:
        low, high = firsts[np.searchsorted(before, [start, end])].tolist()
        within = F.col("pair_id").between(low, high - 1)
        rows = scorer.rows(lake, corpus, pairs.where(within))
        rows = rows if due is None else rows.join(join_side(due.where(within), end - start), "pair_id", "semi")
        tasks = scorer.tasks() * ((end - start) // (scorer.tasks() * TASK_PAIRS) + 1)
        return scored(rows.repartition(tasks, "pair_id"), scorer)

    return rounds.run(int(counts.sum()), "pairs", scorer.first_round(), rows_of, SCORED_DDL)
