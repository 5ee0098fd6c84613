"""Streams chosen pairs straight from the files of `pairs`, which spares Spark sorting and storing their text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from bitextlake.base.errors import ConflictError
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import PAIRS
from bitextlake.engine.pieces import Piece
from bitextlake.lake import LakeReader

_CHANGED = "Another run changed the pairs of this export."


@dataclass(frozen=True)
class PairFile:
    """Adding `base` to a `pair_id` gives its `id`."""

    piece: Piece
    corpus_index: int
    base: int


def files_in_order(lake: LakeReader, corpora: Sequence[Corpus]) -> list[PairFile] | None:
    """The corpora's files, if reading them one after another gives input order. Merging files can undo that."""
    indexes, bases, spans = {corpus.key: at for at, corpus in enumerate(corpora)}, Numbering(corpora).bases, []
    for piece in lake.pieces(PAIRS, indexes):
        index = indexes[CorpusKey(**dict(piece.constants))]
        with piece.opened() as (file, _):
            ids = file.read(["pair_id"], use_threads=False)["pair_id"].to_numpy() + bases[index]
        if (np.diff(ids) < 0).any():
            return None
        if len(ids):
            spans.append((ids[0], ids[-1], PairFile(piece, index, bases[index])))
    spans.sort(key=lambda span: span[0])
    return None if any(one[1] > other[0] for one, other in pairwise(spans)) else [span[2] for span in spans]


def chosen_rows(
    files: Sequence[PairFile], chosen: Iterator[pa.RecordBatch], sides: list[str]
) -> Iterator[pa.RecordBatch]:
    """`chosen` has their `id` in rising order. The two `sides` become `src` and `tgt`."""
    pending = np.empty(0, np.int64)
    for file in files:
        for batch in file.piece.batches(["pair_id", *sides]):
            ids = batch["pair_id"].to_numpy() + file.base
            while (not len(pending) or pending[-1] < ids[-1]) and (more := next(chosen, None)) is not None:
                pending = np.concatenate([pending, more["id"].to_numpy()])
            due, pending = np.split(pending, [np.searchsorted(pending, ids[-1], "right")])
            rows = np.searchsorted(ids, due)
            if (ids[rows] != due).any():
                raise ConflictError(_CHANGED)
            if len(rows):
                texts = batch.select(sides).take(rows).rename_columns(["src", "tgt"])
                yield texts.append_column("corpus_index", pa.repeat(file.corpus_index, len(rows)))
    if len(pending) or next(chosen, None) is not None:
        raise ConflictError(_CHANGED)
