"""Finds runs of lines that are mostly misaligned, as when one file of a corpus has lost a line.

The rule lets some pairs of such a run pass, and the user must know not to trust them.
"""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey
from bitextlake.checks.rule import MISALIGNED
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.tables import Slip

_RUN_BITS = 7
_RUN_LINES = 2**_RUN_BITS
LEAST_MISALIGNED = round(0.6 * _RUN_LINES)
"""In one run. A crawl with 45% of its pairs misaligned at random has so many in under one run of a thousand."""
_LEAST_SHARE = 0.1
"""Of the corpus, since a crawl has bad sites, and may be sorted by a score."""


def find_slips(failures: DataFrame, corpora: Sequence[Corpus]) -> dict[CorpusKey, Slip]:
    """For those of the corpora that have one."""
    run = F.shiftright("pair_id", _RUN_BITS).alias("run")
    runs = failures.where(F.array_contains("reasons", MISALIGNED)).groupBy("lang_pair", "corpus", run)
    counted = runs.agg(F.count("*").alias("misaligned"), F.min("pair_id").alias("first_id"))
    slipped = counted.where(F.col("misaligned") >= LEAST_MISALIGNED).groupBy("lang_pair", "corpus")
    lines, slips = {corpus.key: corpus.lines for corpus in corpora}, {}
    for *key, count, first_id in slipped.agg(F.count("*"), F.min("first_id")).collect():
        if (own := CorpusKey(*key)) in lines and (share := count * _RUN_LINES / lines[own]) >= _LEAST_SHARE:
            slips[own] = Slip(share=min(share, 1), first_id=first_id)
    return slips
