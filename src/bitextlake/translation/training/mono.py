"""Monolingual text for a language model: a pool, or the whole collection that a corpus was mined from."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.shipping import broadcast
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import SliceRecord, State
from bitextlake.text.normalise import PROFILES


def collection_of(state: State, direction: Direction, corpus: str) -> SliceRecord | None:
    made = state.get("collections", (direction.lang_pair, corpus))
    return made if made and not made.stale else None


def find_mono(lake: Lake, direction: Direction, name: str) -> SliceRecord:
    """In the target language."""
    state = lake.state
    pool, collection = state.get("monolingual", (direction.target, name)), collection_of(state, direction, name)
    if pool and collection:
        raise UserError(f"{name} is both a pool and a mined corpus. Ingest the pool under another name.")
    if not (made := pool or collection):
        held = [m for m in state.of_table("monolingual") if m.key[0] == direction.target]
        held += [m for m in state.of_table("collections") if m.key[0] == direction.lang_pair]
        raise UserError(
            f"The lake holds no {direction.target} text named {name}. {suggestion(name, [m.key[1] for m in held])} "
            "--mono takes a mined corpus, or what `ingest --role mono` has read."
        )
    refuse_changed_inputs([Corpus.of(origin_of(state, made))])
    return made


def origin_of(state: State, mono: SliceRecord) -> SliceRecord:
    """The slice that knows its files."""
    return state.get("pairs", mono.key) or mono


def mono_sentences(lake: Lake, made: SliceRecord, direction: Direction, profile: str) -> DataFrame:
    """The column `text`: its distinct sentences, but for those that match a side of a test set."""
    rows = lake.read(made.table, [made.key]).where(F.col("language") == direction.target).select("text")
    index = broadcast(RegisteredTests(lake, direction.lang_pair).index(lake, [profile])[0])

    def clean(batch: pa.RecordBatch) -> Columns:
        texts = PROFILES[profile].apply(batch["text"])
        return {"text": texts.take(np.setdiff1d(np.arange(len(texts)), index.value.matches(texts).row))}

    return map_batches(rows, clean, "text STRING").where("text != ''").distinct()
