"""Keeps a corpus's measurements and scores when its pairs change, so that only new text costs a model's time.

They depend on nothing but a pair's text. So they follow the text, whichever file and line it is now in.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.display import note_of_each
from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY, schemas
from bitextlake.corpus.scores import StoredScores
from bitextlake.corpus.tables import CHECKS, PAIRS, SCORES
from bitextlake.lake import AnySlice, Inputs, LakeView, Output, Rows, Table

TEXT_DIGESTS = ["first_half", "second_half"]


def text_digests() -> list[Column]:
    """128 bits that stand for a pair's exact text. Joining by them shuffles no text."""
    return [F.xxhash64(F.lit(name), "src", F.length("src"), "tgt").alias(name) for name in TEXT_DIGESTS]


def worth_keeping(lake: LakeView, key: Key) -> list[AnySlice]:
    """A step that calls `carry_over` plans to read these. Imported scores cost nothing, and may not follow the text."""
    computed = [scores for scores in lake.all(SCORES, *key) if scores.facts.selections]
    return [derived for derived in (lake.get(CHECKS, key), *computed) if derived and derived.has_rows]


def imported_scores(lake: LakeView, keys: Iterable[Key]) -> list[StoredScores]:
    """Those that are current, and that a change to their corpus would empty."""
    return [each for key in keys for each in lake.all(SCORES, *key) if not (each.stale or each.facts.selections)]


def say_emptied(lake: LakeView, imported: Sequence[StoredScores]) -> None:
    """No other command can make them again, so the user must know while their file is still there."""
    emptied = [each for each in imported if not lake.current(SCORES, each.key)]
    note_of_each(
        [f"`{each.key.scorer}` of {each.key.corpus} ({each.key.lang_pair})" for each in emptied],
        "is a score that was imported for the earlier pairs. Import it again, with the command in `bitextlake status`.",
    )


def carry_over(inputs: Inputs, output: Output) -> None:
    """Adds what can stay to an output that has new pairs."""
    spared = [
        (derived, pairs)
        for pairs, _ in output.made
        if pairs.table is PAIRS and inputs.planned_fingerprint(pairs) != inputs.fingerprint_of(pairs.name)
        for derived in worth_keeping(inputs, pairs.key)
    ]
    if not spared:
        return
    old = inputs.held(PAIRS, {pairs.key for _, pairs in spared})
    files = [file for rows in output.stored if rows.table.schema.name == PAIRS.name for file in rows.files]
    # A corpus that has only gained files still has every pair under its old id.
    renumbered = {file.key for file in set(old.files) - set(files)}
    new = Rows(old.table, [file for file in files if file.key in renumbered])
    for table in (CHECKS, SCORES):
        of_table = [(derived, pairs) for derived, pairs in spared if derived.table is table]
        staying = inputs.held(table, [derived.key for derived, pairs in of_table if pairs.key not in renumbered])
        if keys := [derived.key for derived, pairs in of_table if pairs.key in renumbered]:
            moved = _under_new_ids(table, inputs.read(table, keys), inputs.read(PAIRS, renumbered), new.read())
            staying += inputs.store(table, moved)
        output.add_rows(staying)
        counts = staying.counts()
        for derived, pairs in of_table:
            if count := counts[derived.key]:
                output.spare(derived.with_facts(pairs=count) if table is SCORES else derived, pairs)


def _under_new_ids(table: Table[Any, Any], rows: DataFrame, old_pairs: DataFrame, new_pairs: DataFrame) -> DataFrame:
    """Each new pair gets the row of the first old pair that has the same text and a row."""
    slice_columns, text = schemas()[table.name].partition_columns, ["lang_pair", "corpus", *TEXT_DIGESTS]
    old, new = (pairs.select(*PAIR_KEY, *text_digests()) for pairs in (old_pairs, new_pairs))
    moves = (
        rows.select(*slice_columns, "pair_id")
        .join(old, PAIR_KEY, "inner")
        .groupBy(*slice_columns, *TEXT_DIGESTS)
        .agg(F.min("pair_id").alias("pair_id"))
        .join(new.withColumnRenamed("pair_id", "new_id"), text, "inner")
    )
    return rows.join(moves, [*slice_columns, "pair_id"], "inner").withColumn("pair_id", F.col("new_id"))
