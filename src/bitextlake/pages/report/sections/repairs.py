"""What each fix changed, with examples."""

from difflib import SequenceMatcher
from typing import Any

from pyspark.sql import functions as F

from bitextlake.corpus.repairs import SIDES, fix_counts, has_repairs
from bitextlake.corpus.tables import PAIRS
from bitextlake.curation.repair_summary import repair_notes
from bitextlake.engine.rows import union_of
from bitextlake.fixes.fix import shipped_fixes
from bitextlake.pages.report.section import Section, Subject

EXAMPLES = 3

Stretches = list[tuple[str, bool]]
"""The parts of a text, each with whether it changed."""


def gather(subject: Subject) -> dict[str, Any] | None:
    """Examples are drawn by hash, from the sides that the fewest other fixes changed."""
    if not has_repairs(subject.corpora):
        return None
    corpora = [corpus for corpus in subject.detailed if has_repairs([corpus])]
    examples = {}
    if corpora:
        pairs = subject.read(PAIRS)
        each = union_of(
            pairs.select(
                "lang_pair",
                "corpus",
                "pair_id",
                F.lit(side).alias("side"),
                F.size(f"{side}_fixes").alias("fixes"),
                F.explode(f"{side}_fixes").alias("fix"),
            )
            for side in SIDES
        )
        drawn = subject.examples(each, ["fix", "side"], [F.col("fixes"), F.xxhash64("pair_id")], EXAMPLES)
        examples = {
            key: [(pair, _changes(pair[f"raw_{row.side}"] or pair[row.side], pair[row.side])) for row, pair in rows]
            for key, rows in drawn.items()
        }
    return {
        "notes": repair_notes(subject.corpora),
        "counts": [(corpus, fix_counts([corpus])) for corpus in corpora],
        "examples": examples,
        "meanings": {name: fix.meaning for name, fix in shipped_fixes().items()},
    }


def _changes(before: str, after: str) -> tuple[Stretches, Stretches]:
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return (
        [(before[start:end], kind != "equal") for kind, start, end, _, _ in steps if end > start],
        [(after[start:end], kind != "equal") for kind, _, _, start, end in steps if end > start],
    )


SECTION = Section("What the fixes repaired", 15, gather)
