"""Counts what the fixes changed in pairs that have just been read."""

from collections.abc import Mapping

from pyspark.sql import functions as F

from bitextlake.corpus.repairs import is_repaired
from bitextlake.corpus.tables import Repair, Source
from bitextlake.curation.ingest.rereading import source_id_column
from bitextlake.lake import Rows


def count_repairs(pairs: Rows, sources: Mapping[str, Source]) -> None:
    """Records them in the sources, which are by their `source_id`."""
    repaired = pairs.read().where(is_repaired())
    alike = repaired.groupBy(source_id_column(), "lang_pair", "src_fixes", "tgt_fixes")
    groups = alike.agg(F.count("*").alias("pairs"), F.min("pair_id").alias("first")).collect()
    # A fix's example is a pair that the fewest others changed.
    for group in sorted(groups, key=lambda row: (len(row.src_fixes or []) + len(row.tgt_fixes or []), row.first)):
        source = sources[group.source]
        source.repaired += group.pairs
        for language, names in zip(group.lang_pair.split("-"), (group.src_fixes, group.tgt_fixes), strict=True):
            for name in names or []:
                by_fix = source.repairs.setdefault(language, {})
                by_fix.setdefault(name, Repair(sides=0, example_id=group.first)).sides += group.pairs
