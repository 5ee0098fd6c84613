"""What each rule caught, with examples."""

from collections import defaultdict
from typing import Any

from pyspark.sql import Window
from pyspark.sql import functions as F

from bitextlake.checks.options import RULES
from bitextlake.checks.rule import BLOCK_LIST_RULE
from bitextlake.corpus.tables import FAILURES
from bitextlake.pages.report.section import Section, Subject

EXAMPLES = 3

_MEANINGS = {name: rule.meaning for name, rule in RULES.items()} | {
    BLOCK_LIST_RULE: "A side has a word of the block list."
}


def gather(subject: Subject) -> dict[str, Any] | None:
    """Examples are drawn by hash, from the pairs that fail the fewest other rules."""
    corpora = subject.having(FAILURES)
    if not corpora:
        return None
    draw = Window.partitionBy("lang_pair", "corpus", "rule").orderBy(F.size("reasons"), F.xxhash64("pair_id"))
    each = subject.read(FAILURES).withColumn("rule", F.explode("reasons"))
    drawn = each.withColumn("place", F.row_number().over(draw)).where(F.col("place") <= EXAMPLES).collect()
    pairs, examples = subject.pairs([row.pair_id for row in drawn]), defaultdict(list)
    for row in sorted(drawn, key=lambda row: row.pair_id):
        examples[row.lang_pair, row.corpus, row.rule].append(pairs[(row.lang_pair, row.corpus), row.pair_id])
    counts = [(corpus, subject.lake.one(FAILURES, corpus.key).facts) for corpus in corpora]
    return {"counts": counts, "examples": examples, "meanings": _MEANINGS}


SECTION = Section("What the rules caught", 20, gather)
