"""Scores that another tool computed: one for each input line, or beside the texts of their pairs."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.files.finding import InputFile
from bitextlake.curation.ingest.inputs import find_inputs, say_layouts
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.curation.ingest.plan import Reading
from bitextlake.curation.ingest.rows import pair_rows
from bitextlake.curation.ingest.spool import SPOOL_DDL, spool, unspool
from bitextlake.engine.batches import map_partitions
from bitextlake.formats.field_reader import say_layout
from bitextlake.formats.plain import numbered_lines
from bitextlake.formats.reader import Faults
from bitextlake.formats.scores import MISSING, NUMBER, parse_scores, plain_digits
from bitextlake.lake.scratch import Scratch, read_folder
from bitextlake.text.buffers import mask

_BY_LINE = pa.schema({"pair_id": pa.int64(), "score": pa.float64()})


def has_one_column(file: InputFile) -> bool:
    head = list(filter(None, map(str.strip, file.head()[:4096].decode("utf-8-sig", "replace").split("\n"))))[:20]
    return 2 * sum(bool(re.match(NUMBER, cell) or re.match(MISSING, cell)) for cell in map(plain_digits, head)) > len(
        head
    )


def scores_by_line(file: InputFile, corpus: Corpus, pairs: DataFrame, scratch: Scratch) -> DataFrame:
    """The file has a line for each line of the corpus's inputs, also for a header or a reject."""
    say_layout(file.name, f"a score for each line that {corpus} was read from")
    folder, count, last = scratch.folder(), 0, 0
    with (folder / "scores.parquet").create() as sink, pq.ParquetWriter(sink, _BY_LINE) as writer:
        for number, cells in numbered_lines(file):
            faults = Faults(len(cells))
            scores = parse_scores(cells, faults)
            if bad := [at for at in np.flatnonzero(~faults.usable)[:2] if number + at > 1]:
                raise UserError(f"{file.name}:{number + bad[0]} is not a number.")
            writer.write_table(pa.table([corpus.ids_at(np.arange(len(cells)) + count), scores], schema=_BY_LINE))
            last = max([last, *(np.flatnonzero(mask(scores.is_valid()))[-1:] + number)])
            count += len(cells)
    if not last <= corpus.lines <= count:  # Blank lines at the end do no harm.
        raise UserError(
            f"{file.name} has {count:,} lines, but {corpus} was read from {corpus.lines:,}. If the scores are for an "
            "export, paste them beside its two columns, and they are matched by text."
        )
    return read_folder(folder, "pair_id BIGINT, score DOUBLE").join(pairs.select("pair_id"), "pair_id", "semi")


def scores_by_text(options: InputOptions, corpus: Corpus, pairs: DataFrame, scratch: Scratch) -> DataFrame:
    """The file is read like a corpus. A pair that it has twice gets the higher score."""
    sources = find_inputs(options).sources
    say_layouts(sources)
    readings = [Reading(corpus.key, at, [file.name for file in found.files], found) for at, found in enumerate(sources)]
    folder = scratch.folder()
    spool(readings, folder)

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
        return (pair_rows(readings[number], block) for batch in batches for number, block in unspool(batch))

    rows = map_partitions(read_folder(folder, SPOOL_DDL), read, "src STRING, tgt STRING, publisher_score DOUBLE")
    digests = [F.xxhash64(F.lit(half), "src", F.length("src"), "tgt").alias(half) for half in ("a", "b")]
    best = rows.groupBy(*digests).agg(F.max("publisher_score").alias("score"))
    return pairs.select("pair_id", *digests).join(best, ["a", "b"], "inner").select("pair_id", "score")
