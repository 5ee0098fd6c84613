"""A user's --where: a condition on the columns of pairs and checks, on `kept`, and on scores by their scorer's name."""

import re
from collections.abc import Sequence

from pyspark.sql import DataFrame

from bitextlake.base.errors import UserError
from bitextlake.base.progress import note
from bitextlake.base.schema import PAIR_KEY, schemas
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.null_columns import null_columns, null_warnings
from bitextlake.corpus.scores import PUBLISHER, score_inputs, scores_of, with_score
from bitextlake.corpus.tables import CHECKS, PAIRS, VERDICTS
from bitextlake.corpus.verdicts import VERDICT_BYTES, refuse_stale
from bitextlake.engine.rows import join_side
from bitextlake.engine.users_sql import condition_on, without_strings
from bitextlake.lake import LakeReader, LakeView

_CHECK_BYTES = 400
_MINDS_MISSING = {"corpus", "null", "coalesce"}
"""Without one of these words, a condition on a score would drop a whole corpus that lacks it."""


class Condition:
    """`inputs` are the slices that it reads besides `pairs`. With no text, every pair meets it."""

    def __init__(self, lake: LakeView, corpora: Sequence[Corpus], text: str | None) -> None:
        self._corpora, self._text = corpora, text
        words = set(re.findall(r"\w+", without_strings(text or "").lower()))
        self._measures = not words.isdisjoint({column.name for column in schemas()["checks"].columns} - set(PAIR_KEY))
        self.uses_verdicts = "kept" in words
        self._scorers = sorted(words & {PUBLISHER, *(name for c in corpora for name in scores_of(lake, c))})
        self.inputs = []
        for corpus in corpora:
            if self._measures:
                if not lake.current(CHECKS, corpus.key):
                    raise UserError(f"--where uses a measurement. Run `bitextlake check {corpus.flags}` first.")
                self.inputs.append(CHECKS.at(corpus.key))
            if self.uses_verdicts:
                self.inputs.append(VERDICTS.at(corpus.key))
            for scorer in self._scorers:
                if scorer in scores_of(lake, corpus) or words.isdisjoint(_MINDS_MISSING):
                    self.inputs += score_inputs(lake, [corpus], scorer)
        if self.uses_verdicts:
            refuse_stale(lake, corpora)

    def pairs(self, lake: LakeReader) -> DataFrame:
        """The rows of `pairs` that meet it."""
        keys, size = keys_of(self._corpora), sum(corpus.pairs for corpus in self._corpora)
        rows = pairs = lake.read(PAIRS, keys)
        if not self._text:
            return pairs
        if self._measures:
            rows = rows.join(join_side(lake.read(CHECKS, keys), size, _CHECK_BYTES), PAIR_KEY, "inner")
        if self.uses_verdicts:
            rows = rows.join(
                join_side(lake.read(VERDICTS, keys).drop("reasons"), size, VERDICT_BYTES), PAIR_KEY, "inner"
            )
        for scorer in self._scorers:
            rows = with_score(lake, rows, self._corpora, scorer, scorer)
        condition = condition_on(rows, self._text, "--where")
        nulls = null_columns(lake, keys, {"--where": self._text})
        for warning in null_warnings((corpus, nulls.get(corpus.key, {})) for corpus in self._corpora):
            note(warning)
        return rows.where(condition).select(pairs.columns)
