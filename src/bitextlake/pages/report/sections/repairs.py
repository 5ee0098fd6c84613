"""What each fix changed, with examples."""

from difflib import SequenceMatcher
from typing import Any

from pyspark.sql import Row
from pyspark.sql import functions as F

from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.repairs import SIDES, fix_counts, has_repairs
from bitextlake.corpus.tables import PAIRS
from bitextlake.curation.repair_summary import repair_notes
from bitextlake.engine.rows import union_of
from bitextlake.fixes.fix import shipped_fixes
from bitextlake.pages.report.section import Section, Subject

EXAMPLES = 3
_NAMED_FILES = 20
_LONGEST_MARKED = 400
"""The time that it takes to find the changes can grow with the cube of the length."""

Stretches = list[tuple[str, bool]]
"""The parts of a text, each with whether it changed."""


def gather(subject: Subject) -> dict[str, Any] | None:
    if not has_repairs(subject.corpora):
        return None
    corpora = [corpus for corpus in subject.detailed if has_repairs([corpus])]
    return {
        "notes": repair_notes(subject.corpora, _NAMED_FILES),
        "counts": [(corpus, fix_counts([corpus])) for corpus in corpora],
        "examples": _examples(subject) if corpora else {},
        "meanings": {name: fix.meaning for name, fix in shipped_fixes().items()},
    }


def _examples(subject: Subject) -> dict[Key, list[tuple[Row, tuple[Stretches, Stretches]]]]:
    """By corpus, fix and side. They are drawn by hash, from the sides that the fewest other fixes changed."""
    pairs, changes = subject.read(PAIRS), []
    for side in SIDES:
        names = F.col(f"{side}_fixes")
        about = (F.lit(side).alias("side"), F.size(names).alias("fixes"), F.explode(names).alias("fix"))
        changes.append(pairs.select(*PAIR_KEY, *about))
    drawn = subject.examples(union_of(changes), ["fix", "side"], [F.col("fixes"), F.xxhash64("pair_id")], EXAMPLES)
    return {
        key: [(pair, _changes(pair[f"raw_{row.side}"] or pair[row.side], pair[row.side])) for row, pair in rows]
        for key, rows in drawn.items()
    }


def _changes(before: str, after: str) -> tuple[Stretches, Stretches]:
    if len(before) > _LONGEST_MARKED:
        return [(before, False)], [(after, False)]
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return (
        [(before[start:end], kind != "equal") for kind, start, end, _, _ in steps if end > start],
        [(after[start:end], kind != "equal") for kind, _, _, start, end in steps if end > start],
    )


SECTION = Section("What the fixes repaired", 15, gather)
