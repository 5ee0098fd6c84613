"""The kept pairs that stand for the most duplicates."""

from typing import Any

from pyspark.sql import functions as F

from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.score_rules import score_reasons
from bitextlake.corpus.tables import DUPLICATES, FAILURES
from bitextlake.methods.dedup.options import KINDS
from bitextlake.pages.report.section import Section, Subject

GROUPS = 5


def gather(subject: Subject) -> dict[str, Any] | None:
    if not (corpora := subject.having(DUPLICATES)):
        return None
    kept = subject.read(DUPLICATES).groupBy("lang_pair", "corpus", F.col("kept_id").alias("pair_id"))
    sizes = kept.agg(F.count("*").alias("size"), *(F.count_if(F.col("kind") == kind).alias(kind) for kind in KINDS))
    if score_reasons(subject.lake, corpora):  # The best of a group may be below the threshold too.
        sizes = sizes.join(subject.read(FAILURES), PAIR_KEY, "anti")
    groups = subject.examples(sizes, [], [F.desc("size"), F.col("pair_id")], GROUPS)
    return {"corpora": corpora, "groups": groups, "kinds": KINDS}


SECTION = Section("Largest duplicate groups", 50, gather)
