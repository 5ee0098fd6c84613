"""What each rule caught, with examples."""

from typing import Any

from pyspark.sql import functions as F

from bitextlake.base.languages import english_name
from bitextlake.checks.options import RULES
from bitextlake.checks.rule import BLOCK_LIST_RULE, BLOCKED_SITE, MISALIGNED, UNSCORED
from bitextlake.corpus.tables import FAILURES, FailureFacts
from bitextlake.curation.rule_notes import rule_notes, script_shares
from bitextlake.pages.report.section import Section, Subject

EXAMPLES = 3

_MEANINGS = {name: rule.meaning for name, rule in RULES.items()} | {
    BLOCK_LIST_RULE: "A side has a word of the block list.",
    BLOCKED_SITE: "The pair came from a site of the block list.",
}


def gather(subject: Subject) -> dict[str, Any] | None:
    """Examples are drawn by hash, from the pairs that fail the fewest other rules."""
    if not (corpora := subject.having(FAILURES)):
        return None
    each = subject.read(FAILURES).withColumn("rule", F.explode("reasons"))
    examples = subject.examples(each, ["rule"], [F.size("reasons"), F.xxhash64("pair_id")], EXAMPLES)
    counts = [(corpus, subject.lake.one(FAILURES, corpus.key).facts) for corpus in corpora]
    return {
        "counts": [(corpus, facts, _meanings(facts), _scripts(facts)) for corpus, facts in counts],
        "notes": rule_notes(subject.lake, subject.corpora),
        "examples": examples,
    }


def _scripts(failures: FailureFacts) -> str:
    return "; ".join(
        f"{english_name(code)} {script_shares(counts)}" for code, counts in failures.scripts.items() if counts
    )


def _meanings(failures: FailureFacts) -> dict[str, str]:
    meanings = {name: meaning for name, meaning in _MEANINGS.items() if name not in failures.replaced_rules}
    for rule in (rule for rule in failures.score_rules if rule.reasons):
        below = f"{rule.scorer} score is below {rule.threshold:g}."
        meanings[rule.reason] = (
            f"The sides are not translations: their {below}" if rule.reason == MISALIGNED else f"The {below}"
        )
        if UNSCORED in rule.reasons:
            meanings[UNSCORED] = f"The pair has no {rule.scorer} score."
    return meanings


SECTION = Section("What the rules caught", 20, gather)
