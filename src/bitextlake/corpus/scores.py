"""The scores that a lake holds, as other jobs read them."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import Slice, State

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

PUBLISHER = "publisher"
"""Every corpus has this scorer, since its scores are a column of `pairs`."""

_SCORE_BYTES = 200


def scores_of(state: State, corpus: Corpus) -> dict[str, Slice]:
    """By scorer, stale ones included."""
    return {made.key[2]: made for made in state.of_table("scores") if made.key[:2] == corpus.key}


def has_scores(state: State, corpus: Corpus, scorer: str) -> bool:
    return scorer == PUBLISHER or scorer in scores_of(state, corpus)


def renewing_command(state: State, corpus: Corpus, made: Slice) -> str:
    """Where duplicates are chosen by the score, its condition is left out: that may wait for the duplicates."""
    duplicates, where = state.get("duplicates", corpus.key), made.details.get("where")
    is_limited = where and not (duplicates and made.name in duplicates.inputs)
    return f"bitextlake score {corpus.flags} {made.details['flags']}" + (
        f" --where {shlex.quote(str(where))}" if is_limited else ""
    )


def choose_scorer(state: State, corpora: Sequence[Corpus], named: str | None) -> str:
    """Without a name: the only scorer that was run on them or, if none was, the publisher."""
    held = sorted({name for corpus in corpora for name in scores_of(state, corpus)})
    if not named and len(held) > 1:
        raise UserError(f"There are scores by {' and '.join(held)}. Choose with --scorer.")
    return named or (held[0] if held else PUBLISHER)


def score_inputs(state: State, corpora: Sequence[Corpus], scorer: str) -> list[str]:
    """The slices that hold those scores. Refuses a corpus whose scores are stale or missing."""
    names = []
    for corpus in [] if scorer == PUBLISHER else corpora:
        held = scores_of(state, corpus)
        if scorer not in held:
            known = suggestion(scorer, dict.fromkeys([*held, PUBLISHER]))
            raise UserError(f"{corpus} has no {scorer} scores. {known} `bitextlake score` adds others.")
        if held[scorer].stale:
            raise UserError(
                f"The {scorer} scores of {corpus} are stale. Run `{renewing_command(state, corpus, held[scorer])}`."
            )
        names.append(held[scorer].name)
    return names


def with_score(lake: Lake, pairs: "DataFrame", corpora: Sequence[Corpus], scorer: str, column: str) -> "DataFrame":
    """Adds a column, which is null for a pair without that score."""
    from pyspark.sql import functions as F

    from bitextlake.engine.rows import join_side

    if scorer == PUBLISHER:
        return pairs.withColumn(column, F.col("publisher_score"))
    scores = lake.read("scores", [(*corpus.key, scorer) for corpus in corpora])
    scores = scores.select(*PAIR_KEY, F.col("score").alias(column))
    return pairs.join(join_side(scores, sum(corpus.pairs for corpus in corpora), _SCORE_BYTES), PAIR_KEY, "left")
