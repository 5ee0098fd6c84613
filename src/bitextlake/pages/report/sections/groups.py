"""The kept pairs that stand for the most duplicates."""

from collections import defaultdict
from typing import Any

from pyspark.sql import Window
from pyspark.sql import functions as F

from bitextlake.base.keys import Key
from bitextlake.corpus.tables import DUPLICATES
from bitextlake.methods.dedup.options import KINDS
from bitextlake.pages.report.section import Section, Subject

GROUPS = 5


def gather(subject: Subject) -> dict[str, Any] | None:
    corpora = subject.having(DUPLICATES)
    if not corpora:
        return None
    kinds = [F.count_if(F.col("kind") == kind).alias(kind) for kind in KINDS]
    sizes = subject.read(DUPLICATES).groupBy("lang_pair", "corpus", "kept_id").agg(F.count("*").alias("size"), *kinds)
    place = F.row_number().over(Window.partitionBy("lang_pair", "corpus").orderBy(F.desc("size"), "kept_id"))
    largest = sizes.withColumn("place", place).where(F.col("place") <= GROUPS).collect()
    pairs, groups = subject.pairs([row.kept_id for row in largest]), defaultdict(list)
    for row in sorted(largest, key=lambda row: row.place):
        key: Key = (row.lang_pair, row.corpus)
        groups[key].append((pairs[key, row.kept_id], {kind: row[kind] for kind in KINDS if row[kind]}))
    return {"groups": [(corpus, groups[corpus.key]) for corpus in corpora]}


SECTION = Section("Largest duplicate groups", 50, gather)
