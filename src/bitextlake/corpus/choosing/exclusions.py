"""Kept pairs that an export or a system goes without. They come as rows of `exclusions`, with `id`."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.corpora import Corpus, profiles_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.repairs import SIDES
from bitextlake.corpus.tables import DUPLICATES
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.rows import small_frame
from bitextlake.engine.session import broadcast
from bitextlake.lake import LakeReader
from bitextlake.methods.dedup.duplicates import DuplicateSearch
from bitextlake.methods.dedup.forms import Texts
from bitextlake.methods.dedup.matching import LeakIndex
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.methods.splits import draw_splits, index_of


class Exclusions:
    """Narrows `pairs` step by step. `found` has the exclusions of each step that ran, and their number.

    Test matches go first, so that no pair is left out in favour of a copy that is left out too. `profile` is that of
    the pairs' text, if they were normalised anew.
    """

    def __init__(
        self,
        lake: LakeReader,
        pairs: DataFrame,
        corpora: Sequence[Corpus],
        checkpoint: Checkpoint,
        profile: str | None = None,
    ) -> None:
        self.pairs = pairs
        self.found: dict[str, tuple[DataFrame, int]] = {}
        self._lake, self._corpora, self._checkpoint = lake, corpora, checkpoint
        self._lang_pair, self._numbering = corpora[0].lang_pair, Numbering(corpora)
        self._profiles = [profile] if profile else profiles_of(corpora)

    def leave_out_test_matches(self) -> None:
        if (tests := RegisteredTests(self._lake, self._lang_pair)).slices:
            found = self._matching(*tests.index(self._lake, self._profiles), "testset STRING, line BIGINT")
            self._leave_out("test_matches", self._rows(found, "test", F.col("testset"), F.col("line")))

    def hold_out(self, sizes: Mapping[str, int], seed: int) -> dict[str, DataFrame]:
        """Takes out the splits and returns them. What matches them is left out, as if they were test sets."""
        if not sizes:
            return {}
        drawn = draw_splits(self.pairs, sizes, seed, self._lang_pair, self._profiles)
        splits = {}
        for split, rows in drawn.items():
            ids = F.broadcast(small_frame(rows.select(["id"]).to_pylist(), "id BIGINT"))
            splits[split], self.pairs = self.pairs.join(ids, "id", "semi"), self.pairs.join(ids, "id", "anti")
        index, held_ids = index_of(drawn.values(), self._lang_pair, self._profiles)
        found = self._matching(index, pa.table({"held_id": held_ids}), "held_id BIGINT")
        self._leave_out("split_matches", self._rows_for_pairs(found, "held_out", "held_id"))
        return splits

    def leave_out_shared(self) -> None:
        """Those that duplicate a pair of an earlier corpus, by the rule of the first corpus that was deduplicated."""
        if len(self._corpora) < 2:
            return
        deduplicated = (self._lake.get(DUPLICATES, corpus.key) for corpus in self._corpora)
        rule = next((duplicates.facts.rule for duplicates in deduplicated if duplicates), MatchOptions())
        ranked = self.pairs.withColumns({"scope": F.lit(0), "rank": F.col("corpus_index").cast("double")})
        size = sum(corpus.pairs for corpus in self._corpora)
        found = DuplicateSearch(rule, self._checkpoint, between=True).run(ranked, size)
        self._leave_out("other_corpus", self._rows_for_pairs(found, "other_corpus", "kept_id"))

    def _matching(self, index: LeakIndex, places: pa.Table, places_ddl: str) -> DataFrame:
        """The `id`, `kind` and `similarity` of the pairs that match, with the row of `places` for the matched line.

        Each side is compared with all the lines, so that a test set with its languages swapped is kept out as well.
        """
        shipped, languages = broadcast((index, places)), dict(zip(SIDES, self._lang_pair.split("-"), strict=True))

        def look_up(batch: pa.RecordBatch) -> Columns:
            index, places = shipped.value
            found = index.best_matches(*(Texts.in_batch(batch, *side) for side in languages.items()))
            matched = places.take(found.line)
            columns = {name: matched[name].combine_chunks() for name in matched.column_names}
            return columns | {"id": batch["id"].take(found.row), "kind": found.kinds(), "similarity": found.similarity}

        ddl = f"id BIGINT, {places_ddl}, kind STRING, similarity DOUBLE"
        return map_batches(self.pairs.select("id", *Texts.columns(SIDES, self.pairs.columns)), look_up, ddl)

    def _leave_out(self, step: str, rows: DataFrame) -> None:
        self.found[step] = rows, count = self._checkpoint(rows)
        if count:
            self.pairs = self.pairs.join(rows.select("id"), "id", "anti")

    def _rows_for_pairs(self, found: DataFrame, reason: str, matched_id: str) -> DataFrame:
        found = self._numbering.locate(found, matched_id, "other_")
        return self._rows(found, reason, F.col("other_corpus"), F.col("other_pair_id"))

    def _rows(self, found: DataFrame, reason: str, corpus: Column, number: Column) -> DataFrame:
        return self._numbering.locate(found).select(
            "id",
            *PAIR_KEY,
            F.lit(reason).alias("reason"),
            corpus.alias("matched_corpus"),
            number.alias("matched_id"),
            "kind",
            "similarity",
        )
