"""Carries out ingest plans: any number of them in one Spark pass and one commit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.ids import LINE_BITS
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.plan import Plan, Reading
from bitextlake.curation.ingest.rereading import confirmed, sources_losing_pairs
from bitextlake.curation.ingest.rows import check_usable, pair_rows, reject_rows
from bitextlake.curation.ingest.spool import SPOOL_DDL, spool, unspool
from bitextlake.engine.storage.location import Location
from bitextlake.formats.reader import Block
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.scratch import scratch_space
from bitextlake.lake.state import DataFile, SliceRecord

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_TABLES = ("pairs", "rejects")


def load(lake: Lake, plans: Sequence[Plan]) -> None:
    """Commits nothing unless every input is read to its end and is mostly usable."""
    readings = [reading for plan in plans for reading in plan.readings]
    if not readings:
        moved = [plan for plan in plans if plan.before and plan.retained != plan.before.sources]
        if moved:
            lake.commit([Change("pairs", [source_slice("pairs", plan, []) for plan in moved], None)])
        return
    with scratch_space(lake) as scratch:
        folder = scratch.folder()
        sources = spool(readings, folder)

        from bitextlake.engine.session import size_session

        size_session(sum(source.lines for source in (*sources, *(kept for plan in plans for kept in plan.retained))))
        files = {"pairs": _stage(lake, folder, readings, pair_rows, "pairs"), "rejects": []}
        unaccounted = sum(source.lines for source in sources) - sum(file.rows for file in files["pairs"])
        if unaccounted:
            files["rejects"] = _stage(lake, folder, readings, reject_rows, "rejects")
            _count_rejects(lake.table("rejects").read(files["rejects"]), readings, sources)
    if unaccounted != sum(file.rows for file in files["rejects"]):
        raise RuntimeError("The pairs and rejects do not add up to the lines read.")
    for reading, source in zip(readings, sources, strict=True):
        check_usable(reading, source.lines, source.rejected)
    if losing := sources_losing_pairs(lake, readings, files["pairs"]):
        load(lake, [plan.keeping(losing.get(plan.key, ())) for plan in plans])
        return
    read = defaultdict(list)
    for reading, source in zip(readings, confirmed(lake, readings, sources, files["pairs"]), strict=True):
        read[reading.key].append(source)
    changes = []
    for table in _TABLES:
        retained = [file for plan in plans for file in _retained_files(lake, table, plan)]
        changes.append(
            Change(table, [source_slice(table, plan, read[plan.key]) for plan in plans], retained + files[table])
        )
    lake.commit(changes)


def _stage(
    lake: Lake,
    folder: Location,
    readings: list[Reading],
    kernel: Callable[[Reading, Block], dict[str, pa.Array]],
    table: str,
) -> list[DataFile]:
    from bitextlake.lake.mapping import stage_from_folder

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[dict[str, pa.Array]]:
        for batch in batches:
            for number, block in unspool(batch):
                yield kernel(readings[number], block)

    return stage_from_folder(lake, folder, SPOOL_DDL, run, table)


def _count_rejects(rejects: "DataFrame", readings: list[Reading], sources: list[Source]) -> None:
    from pyspark.sql import functions as F

    by_place = {(*reading.key, reading.ordinal): source for reading, source in zip(readings, sources, strict=True)}
    counts = rejects.groupBy("lang_pair", "corpus", F.shiftright("pair_id", LINE_BITS), "reason").count()
    for *place, reason, count in sorted(counts.collect()):
        by_place[tuple(place)].rejected[reason] = count


def _retained_files(lake: Lake, table: str, plan: Plan) -> list[DataFile]:
    """Data files for the sources that stay. They are rewritten only if another source's rows must go."""
    from pyspark.sql import functions as F

    if not plan.before or not plan.retained:
        return []
    if len(plan.retained) == len(plan.before.sources):
        return lake.table(table).files([plan.key])
    stays = F.shiftright("pair_id", LINE_BITS).isin([source.ordinal for source in plan.retained])
    return lake.stage(table, lake.read(table, [plan.key]).where(stays))


def source_slice(table: str, plan: Plan, read: list[Source]) -> SliceRecord:
    sources = sorted(plan.retained + read, key=lambda source: source.ordinal)
    content = [(source.settings, [(file.name, file.digest) for file in source.files]) for source in sources]
    details = {"sources": [source.model_dump() for source in sources]} if table != "rejects" else {}
    return SliceRecord(table=table, key=plan.key, fingerprint=fingerprint(table, content), details=details)
