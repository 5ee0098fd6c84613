"""Writes a phrase-based system into a folder, in Moses's formats."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.corpus.files.guard import FileGuard
from bitextlake.corpus.files.staging import staging_folder
from bitextlake.corpus.testsets import Test, TestTexts
from bitextlake.engine.base import Order
from bitextlake.engine.batches import split_by
from bitextlake.engine.pieces import stream
from bitextlake.engine.ranking import in_ranges
from bitextlake.engine.storage.location import Location
from bitextlake.formats.compression import Checksummed, compressed
from bitextlake.lake import LakeReader
from bitextlake.lake.scratch import Scratch
from bitextlake.methods.phrase import moses
from bitextlake.translation.phrase.system import PhraseSystem
from bitextlake.translation.repairs import as_in_training
from bitextlake.translation.tables import SystemFacts


def export_moses(lake: LakeReader, facts: SystemFacts, tests: list[Test], folder: Location) -> dict[str, int]:
    """Returns how many phrase pairs and n-grams it has. moses.ini comes last, so a folder with it is whole."""
    system = PhraseSystem(lake, facts)
    lake.resize(3 * system.model.tokens)
    with lake.scratch_space() as scratch, staging_folder(folder) as staging:
        counts = _write_model(system, staging / "new", scratch)
        for test in tests:
            _write_test(system, test.key.testset, test.texts(lake), staging / "new")
        files, guard = sorted((staging / "new").children(), key=lambda file: file.name == moses.INI), FileGuard(lake)
        for file in files:
            guard.check(folder / file.name)
        for file in files:
            file.move_to(folder / file.name)
    return counts


def _write_model(system: PhraseSystem, folder: Location, scratch: Scratch) -> dict[str, int]:
    model = system.model
    rows, count = scratch.checkpoint(moses.table_lines(model))
    with _created(folder / moses.PHRASE_TABLE) as phrases, _created(folder / moses.REORDERING_TABLE) as reordering:
        for batch in _sorted(rows, count, ["phrase"], scratch):
            phrases.write(_lines(batch["phrase"]))
            reordering.write(_lines(batch["reordering"]))

    ngrams, lines = scratch.checkpoint(moses.arpa_lines(model))
    counts: dict[int, int] = dict(map(tuple, ngrams.groupBy("order").count().collect()))
    with _created(folder / moses.ARPA) as arpa:
        arpa.write(moses.arpa_header(counts).encode())
        begun = 0
        for order, batch in split_by(_sorted(ngrams, lines, ["order", "words"], scratch), "order"):
            if order > begun:
                arpa.write(f"\n\\{order}-grams:\n".encode())
            arpa.write(_lines(batch["line"]))
            begun = order
        arpa.write(b"\n\\end\\\n")

    (folder / moses.INI).write_bytes(moses.ini(system.weights, max(counts)).encode())
    return {"phrase_pairs": count, "ngrams": sum(counts.values())}


def _write_test(system: PhraseSystem, name: str, test: TestTexts, folder: Location) -> None:
    sides = test.sources, test.first_references
    for vocabulary, texts in zip((system.model.source, system.model.target), sides, strict=True):
        lines = system.normalised(as_in_training(texts, vocabulary.language, system.fixes))
        content = "".join(f"{moses.tokenised(vocabulary, text)}\n" for text in lines)
        (folder / f"{name}.tokens.{vocabulary.language}").write_bytes(content.encode())


def _sorted(rows: DataFrame, count: int, order: Order, scratch: Scratch) -> Iterator[pa.RecordBatch]:
    ranged, parts = in_ranges(rows, count, order)
    return stream(scratch.write_in_order(ranged, F.col("part"), parts, order)[0])


@contextmanager
def _created(file: Location) -> Iterator[BinaryIO]:
    with file.create() as raw, compressed(Checksummed(raw), "gz" if file.name.endswith(".gz") else None) as sink:
        yield sink


def _lines(texts: pa.Array) -> bytes:
    return "".join(f"{text}\n" for text in texts.to_pylist()).encode()
