"""Ingest without Spark: the same spool and kernels, with the rows returned."""

import tempfile
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from bitextlake.base.keys import CorpusKey
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.curation.ingest.plan import plan_ingest
from bitextlake.curation.ingest.rows import check_usable, pair_rows, reject_rows
from bitextlake.curation.ingest.spool import spool, unspool
from bitextlake.engine.storage.locate import locate


@dataclass
class Read:
    lines: int
    pairs: list
    rejects: list

    @property
    def texts(self):
        return [(pair["src"], pair["tgt"]) for pair in self.pairs]

    @property
    def faults(self):
        return [(reject["line"], reject["reason"]) for reject in self.rejects]


def read(*files, langs="en-de", **options):
    options = {name: str(value) if name in ("src", "tgt") else value for name, value in options.items()}
    chosen = InputOptions(files=list(map(str, files)), langs=langs, no_fix=["all"], **options)
    readings = plan_ingest(CorpusKey(chosen.langs.lang_pair, "c"), None, find_inputs(chosen).sources, "same").readings
    pairs, rejects = [], []
    with tempfile.TemporaryDirectory() as folder:
        sources = spool(readings, locate(folder))
        for batch in pq.read_table(folder).to_batches():
            for number, block in unspool(batch):
                pairs += pa.table(pair_rows(readings[number], block)).to_pylist()
                rejects += pa.table(reject_rows(readings[number], block)).to_pylist()
    for reading, source in zip(readings, sources, strict=True):
        reasons = Counter(row["reason"] for row in rejects if row["pair_id"] >> 40 == reading.ordinal)
        check_usable(reading, source.lines, reasons)
    found = Read(
        sum(s.lines for s in sources), *(sorted(rows, key=lambda r: r["pair_id"]) for rows in (pairs, rejects))
    )
    assert len({row["pair_id"] for row in pairs + rejects}) == len(pairs) + len(rejects) == found.lines
    return found
