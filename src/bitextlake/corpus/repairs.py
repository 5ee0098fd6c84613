"""What the fixes changed in corpora, and a repaired pair's text without them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, profiles_of
from bitextlake.engine.batches import Columns, map_batches
from bitextlake.engine.ddl import ddl_of
from bitextlake.engine.rows import union_of
from bitextlake.fixes.fix import shipped_fixes
from bitextlake.text.normalise import PROFILES

SIDES = ("src", "tgt")


@dataclass
class FixCount:
    """What one fix did to one language. `example_id` is a pair of `corpus`."""

    fix: str
    language: str
    corpus: Corpus
    example_id: int
    sides: int = 0

    @property
    def side(self) -> str:
        return SIDES[self.corpus.lang_pair.split("-").index(self.language)]


def fix_counts(corpora: Iterable[Corpus]) -> list[FixCount]:
    """Summed over the corpora. The built-in fixes come first, in the order in which they run."""
    counts: dict[tuple[str, str], FixCount] = {}
    for corpus, source in ((each, source) for each in corpora for source in each.sources):
        for language, by_fix in source.repairs.items():
            for name, repair in by_fix.items():
                first = FixCount(name, language, corpus, repair.example_id)
                counts.setdefault((name, language), first).sides += repair.sides
    places = {name: place for place, name in enumerate(shipped_fixes())}
    return sorted(counts.values(), key=lambda count: (places.get(count.fix, len(places)), count.fix, count.language))


def has_repairs(corpora: Iterable[Corpus]) -> bool:
    return any(source.repaired for corpus in corpora for source in corpus.sources)


def is_repaired() -> Column:
    return F.col("src_fixes").isNotNull() | F.col("tgt_fixes").isNotNull()


def _unrepaired(pairs: DataFrame, profile: str) -> DataFrame:
    """The keys of the pairs that a fix changed, with `src` and `tgt` as they would be with no fix."""
    raw = pairs.where(is_repaired()).select(*PAIR_KEY, *(F.coalesce(f"raw_{s}", s).alias(s) for s in SIDES))

    def normalise(batch: pa.RecordBatch) -> Columns:
        return {name: batch[name] for name in PAIR_KEY} | {side: PROFILES[profile].apply(batch[side]) for side in SIDES}

    return map_batches(raw, normalise, ddl_of(raw))


def in_every_form(pairs: DataFrame, corpora: Sequence[Corpus]) -> DataFrame:
    """Keys, `src` and `tgt` of the corpora's pairs, and for a repaired pair a second row without the repairs.

    So a pair is found by the text of an export and by that of its input.
    """
    forms = [pairs.select(*PAIR_KEY, *SIDES)]
    repaired = [corpus for corpus in corpora if has_repairs([corpus])]
    for profile in profiles_of(repaired):
        names = ["/".join(corpus.key) for corpus in repaired if profiles_of([corpus]) == [profile]]
        forms.append(_unrepaired(pairs.where(F.concat_ws("/", *CorpusKey._fields).isin(names)), profile))
    return union_of(forms)
