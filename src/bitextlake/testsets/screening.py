"""Rules out the sentences of a pool that no test set should have."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.languages import has_language, same_language
from bitextlake.checks.custom import TextRules
from bitextlake.checks.measure import MIN_LETTERS, identify
from bitextlake.checks.rules.content import NotRunningText, Repetition
from bitextlake.checks.rules.languages import MixedLanguage
from bitextlake.checks.webtext import web_signs
from bitextlake.engine.batches import Checkpoint, Columns, map_batches
from bitextlake.engine.rows import join_side
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.dedup.duplicates import DuplicateSearch
from bitextlake.methods.dedup.matching import LeakIndex, Side, matched_lines
from bitextlake.methods.dedup.options import MatchOptions
from bitextlake.text.buffers import mask
from bitextlake.text.grams import compare
from bitextlake.text.keys import key_hashes, keys
from bitextlake.text.lid.cld2 import Cld2
from bitextlake.text.normalise import PROFILES
from bitextlake.text.scripts import census
from bitextlake.translation.systems import is_outdated

_HASH_BYTES = 80


def own_faults(texts: pa.Array, language: str, longest: int, rules: TextRules) -> pa.Array:
    """The first reason that a text gives by itself, or null. The limits are the defaults of `check`."""
    noise, counts = NotRunningText(), census(texts)
    filled = pc.if_else(counts.chars > 0, texts, " ")
    (kinds, url_share), grams = web_signs(filled, filled), compare(keys(filled), keys(filled))
    repeated = 1 - grams.distinct[:, 0] / grams.total[:, 0]
    outcomes, _, shares = identify(texts, counts.letters, language, Cld2() if Cld2().knows(language) else None)
    outcomes, shares = np.array(outcomes.to_pylist()), shares.to_numpy()
    is_noise = (counts.letter_share < noise.min_letter_share) | (url_share > noise.max_url_share)
    faults = {
        "blocked": rules.blocks(texts),
        "too_long": counts.chars > longest,
        "meaningless": is_noise | mask(kinds.is_valid()) | (repeated > Repetition().max_repeated),
        "too_short": counts.letters < MIN_LETTERS,
        "wrong_language": (outcomes == "wrong") | (outcomes == "mixed") & (shares < MixedLanguage().min_language_share),
    }
    return pa.array([None, *faults]).take(np.select(list(faults.values()), range(1, len(faults) + 1)))


class TrainingText:
    """The side in one language of every corpus, and of systems whose corpora have changed since."""

    def __init__(self, lake: Lake, language: str) -> None:
        self._lake, self._language, state = lake, language, lake.state
        outdated = [made.key for made in state.of_table("systems") if is_outdated(state, made)]
        held = [*state.of_table("pairs"), *(made for made in state.of_table("training_pairs") if made.key in outdated)]
        self.slices = [made for made in held if has_language(made.key[0], language)]

    def hashes(self) -> DataFrame | None:
        return self._side([made for made in self.slices if made.table == "pairs"], "_hash")

    def matching(self, sentences: pa.Array) -> list[int]:
        """The positions of those that match some of it, by the rule that keeps test data out of exports."""
        texts = self._side(self.slices, "")
        if texts is None or not len(sentences):
            return []
        index = LeakIndex([Side(self._language, sentences.to_pylist())], PROFILES)
        return [row[0] for row in matched_lines(texts, ["side"], index).select("test_line").distinct().collect()]

    def _side(self, slices: Sequence[SliceRecord], suffix: str) -> DataFrame | None:
        parts = []
        for table, column in (("pairs", "lang_pair"), ("training_pairs", "direction")):
            if found := [made.key for made in slices if made.table == table]:
                names = {key[0 if table == "pairs" else 2] for key in found}
                is_first = F.col(column).isin([n for n in names if same_language(n.split("-")[0], self._language)])
                side = F.when(is_first, F.col(f"src{suffix}")).otherwise(F.col(f"tgt{suffix}"))
                parts.append(self._lake.read(table, found).select(side.alias("side")))
        return reduce(DataFrame.union, parts) if parts else None


def screen(
    sentences: DataFrame,
    language: str,
    longest: int,
    rules: TextRules,
    fuzzy: bool,
    training: DataFrame | None,
    checkpoint: Checkpoint,
) -> DataFrame:
    """Rows of `sentence_id` and `reason` for those that leave. Of duplicates, the first stays."""
    has_domains = not sentences.where(F.col("domain") != "").isEmpty()

    def kernel(batch: pa.RecordBatch) -> Columns:
        reasons, hashes = own_faults(batch["text"], language, longest, rules), key_hashes(batch["text"])
        if has_domains:
            reasons = pc.coalesce(reasons, pc.if_else(pc.equal(batch["domain"], ""), "no_domain", None))
        return {"id": batch["sentence_id"], "src": batch["text"], "src_hash": hashes, "reason": reasons}

    ddl = "id BIGINT, src STRING, src_hash BINARY, reason STRING"
    rows, count = checkpoint(map_batches(sentences.select("sentence_id", "text", "domain"), kernel, ddl))
    left, passed = rows.where(F.col("reason").isNotNull()).select("id", "reason"), rows.where(F.col("reason").isNull())
    search = DuplicateSearch(MatchOptions(by="source", fuzzy=fuzzy), checkpoint)
    duplicates, _ = checkpoint(
        search.run(passed.withColumns({"scope": F.lit(0), "rank": F.lit(0.0)}), count).select("id")
    )
    left = left.unionByName(duplicates.withColumn("reason", F.lit("duplicate")))
    if training is not None:
        hashes = passed.select(F.col("src_hash").alias("side"))
        seen = training.join(join_side(hashes, count, _HASH_BYTES), "side", "semi").distinct()
        found = passed.join(duplicates, "id", "anti").join(seen, F.col("src_hash") == F.col("side"), "semi")
        left = left.unionByName(found.select("id", F.lit("in_training").alias("reason")))
    return checkpoint(left.withColumnRenamed("id", "sentence_id"))[0]
