"""What each rule caught, with examples."""

from typing import Any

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
    if not (corpora := subject.having(FAILURES)):
        return None
    each = subject.read(FAILURES).withColumn("rule", F.explode("reasons"))
    examples = subject.examples(each, ["rule"], [F.size("reasons"), F.xxhash64("pair_id")], EXAMPLES)
    counts = [(corpus, subject.lake.one(FAILURES, corpus.key).facts) for corpus in corpora]
    return {"counts": counts, "examples": examples, "meanings": _MEANINGS}


SECTION = Section("What the rules caught", 20, gather)
