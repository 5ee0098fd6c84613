"""Monolingual text for a language model: a pool, or the whole collection that a corpus was mined from."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError, suggestion
from bitextlake.base.keys import CorpusKey, PoolKey
from bitextlake.base.languages import Direction
from bitextlake.corpus.choosing.registered import RegisteredTests
from bitextlake.corpus.corpora import Corpus, refuse_changed_inputs
from bitextlake.corpus.tables import MONOLINGUAL, PAIRS, SourceFacts
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.session import broadcast
from bitextlake.fixes.repairing import repairer
from bitextlake.lake import LakeReader, LakeView, Slice
from bitextlake.methods.dedup.forms import Texts
from bitextlake.scoring.tables import COLLECTIONS, CollectionFacts

Mono = Slice[PoolKey, SourceFacts] | Slice[CorpusKey, CollectionFacts]


def all_mono(lake: LakeView, direction: Direction) -> list[Mono]:
    """Those that have the target language."""
    return [*lake.all(MONOLINGUAL, direction.target), *lake.all(COLLECTIONS, direction.lang_pair)]


def find_mono(lake: LakeView, direction: Direction, name: str) -> Mono:
    pool = lake.get(MONOLINGUAL, (direction.target, name))
    collection = lake.current(COLLECTIONS, (direction.lang_pair, name))
    if pool and collection:
        raise UserError(f"{name} is both a pool and a mined corpus. Ingest the pool under another name.")
    if not (mono := pool or collection):
        known = suggestion(name, [mono.key.corpus for mono in all_mono(lake, direction)])
        raise UserError(
            f"The lake holds no {direction.target} text named {name}. {known} "
            "--mono takes a mined corpus, or what `ingest --role mono` has read."
        )
    refuse_changed_inputs([Corpus.of(pool) if pool else Corpus.of(lake.one(PAIRS, mono.key))])
    return mono


def lines_in(mono: Mono) -> int:
    return mono.facts.sentences if isinstance(mono.facts, CollectionFacts) else Corpus.of(mono).lines


def mono_rows(lake: LakeReader, mono: Mono, direction: Direction) -> DataFrame:
    return lake.read(mono.table, [mono.key]).where(F.col("language") == direction.target)


def mono_sentences(lake: LakeReader, mono: Mono, direction: Direction, profile: str, fixes: Sequence[str]) -> DataFrame:
    """The column `text`: its distinct sentences, but for those that match a side of a test set."""
    rows = mono_rows(lake, mono, direction).select("text")
    index = broadcast(RegisteredTests(lake, direction.lang_pair).index(lake, [profile])[0])

    def clean(batch: pa.RecordBatch) -> Columns:
        texts = repairer(direction.target, fixes, profile).apply(batch["text"]).texts
        raw = pc.if_else(pc.equal(texts, batch["text"]), None, batch["text"])
        matched = index.value.matches(Texts(direction.target, texts, raw)).row
        return {"text": texts.take(np.setdiff1d(np.arange(len(texts)), matched))}

    return map_batches(rows, clean, "text STRING").where("text != ''").distinct()
