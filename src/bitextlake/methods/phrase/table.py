"""Aligns pairs and builds their phrase table, on the executors."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.engine import records
from bitextlake.engine.batches import Checkpoint, Columns, map_batches, map_partitions
from bitextlake.engine.session import broadcast, core_count
from bitextlake.methods.align.links import symmetric_links
from bitextlake.methods.align.model import MAX_TOKENS
from bitextlake.methods.align.training import commonest, train_model
from bitextlake.methods.phrase.extraction import OCCURRENCE, extract, link_keys
from bitextlake.methods.phrase.scoring import LinkCounts, by_source, by_target, summed
from bitextlake.methods.phrase.sequences import keys_of
from bitextlake.methods.phrase.vocabulary import Vocabulary
from bitextlake.text.buffers import Array
from bitextlake.text.ragged import Ragged

ALIGNED_DDL = "origin INT, src ARRAY<INT>, tgt ARRAY<INT>, links ARRAY<SMALLINT>"

_SIDES = ("src", "tgt")
_PAIRS_AT_ONCE = 2000
_TOKENS_PER_PART = 300_000


def align(pairs: DataFrame, vocabularies: Sequence[Vocabulary], checkpoint: Checkpoint) -> tuple[DataFrame, int]:
    """From rows of `origin`, `src` and `tgt`: those that are short enough with their links, and their number."""
    words = broadcast(vocabularies)

    def encode(batch: pa.RecordBatch) -> Columns:
        sides = zip(_SIDES, words.value, strict=True)
        return {"origin": batch["origin"]} | {s: known.encode(batch[s].to_pylist()).lists() for s, known in sides}

    encoded = map_batches(pairs, encode, ALIGNED_DDL.rpartition(",")[0])
    encoded, count = checkpoint(
        encoded.where(F.size("src").between(1, MAX_TOKENS) & F.size("tgt").between(1, MAX_TOKENS))
    )
    if not count:
        raise UserError(f"No pair has from 1 to {MAX_TOKENS} tokens on each side, so there is nothing to align.")
    model = broadcast(train_model(encoded, _frequencies(encoded, vocabularies)))

    def link(batch: pa.RecordBatch) -> Columns:
        links = symmetric_links(model.value, *(Ragged.of(batch[side]) for side in _SIDES))
        return {name: batch[name] for name in batch.column_names} | {"links": links.lists()}

    return map_batches(encoded, link, ALIGNED_DDL), count


def _frequencies(encoded: DataFrame, vocabularies: Sequence[Vocabulary]) -> list[Array]:
    sizes = [len(vocabulary.words) for vocabulary in vocabularies]

    def count(batch: pa.RecordBatch) -> Columns:
        return _tally(np.hstack([Ragged.of(batch["src"]).values, Ragged.of(batch["tgt"]).values + sizes[0]]))

    # The aligner adds one to each, which must not give a share to words that only the language model has.
    return np.split(np.bincount(*commonest(encoded, count, 1), sum(sizes)) - 1, sizes[:1])


def phrase_table(aligned: DataFrame, tokens: int) -> DataFrame:
    """Blocks of `ENTRY`. Each origin's pairs are scored apart, and the lowest origin's scores win."""
    parts = max(core_count(), tokens // _TOKENS_PER_PART + 1)
    keys, counts = commonest(aligned, lambda batch: _tally(link_keys(*_columns(batch))), 2)
    order = np.argsort(keys)
    links = broadcast(LinkCounts(keys[order], counts[order].astype(np.float64)))

    def toward(side: str, pairs: Array) -> Iterator[Columns]:
        return records.packed(pairs, keys_of(pairs[side]) % parts)

    def occurrences(batches: Iterator[pa.RecordBatch]) -> Iterator[Columns]:
        for batch in batches:
            for first in range(0, len(batch), _PAIRS_AT_ONCE):
                yield from toward("target", summed(extract(*_columns(batch.slice(first, _PAIRS_AT_ONCE)))))

    blocks = map_partitions(aligned, occurrences, records.DDL)
    blocks = records.map_parts(blocks, parts, OCCURRENCE, lambda _, part: toward("source", by_target(part)))
    return records.map_parts(blocks, parts, OCCURRENCE, lambda _, part: records.packed(by_source(part, links.value)))


def _columns(batch: pa.RecordBatch) -> tuple[Ragged, Ragged, Ragged, Array]:
    return Ragged.of(batch["src"]), Ragged.of(batch["tgt"]), Ragged.of(batch["links"]), batch["origin"].to_numpy()


def _tally(keys: Array) -> Columns:
    return dict(zip(("key", "units"), np.unique(keys, return_counts=True), strict=True))
