"""What curation found: in a few lines for one corpus, and side by side for several."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pyspark.sql import functions as F

from bitextlake.base.display import table
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.choosing.pairs import kept_pairs
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.scores import with_score
from bitextlake.corpus.tables import DUPLICATES, FAILURES, PAIRS
from bitextlake.corpus.verdicts import duplicates_found, failed_checks, kept_count
from bitextlake.curation.overlap.summary import MATRIX_CORPORA, largest_overlaps
from bitextlake.curation.overlap.tables import OVERLAP
from bitextlake.lake.view import LakeReader, LakeView

_STALE_OVERLAP = "Overlap: stale, since another run has changed the lake."


def rejects_phrase(corpus: Corpus) -> str:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in corpus.rejected.most_common())
    return f"{corpus.rejected.total():,} set aside" + (f" ({reasons})" if reasons else "")


def funnel(lake: LakeView, corpus: Corpus) -> list[tuple[str, int]]:
    """From lines read to pairs kept. A label that starts with a dash is a part of the one above."""
    counts = [("lines read", corpus.lines), ("set aside", corpus.rejected.total())]
    counts += [(f"- {reason}", count) for reason, count in corpus.rejected.most_common()]
    if failures := lake.get(FAILURES, corpus.key):
        counts += [("failed checks", failures.facts.failed)]
        counts += [(f"- {rule}", count) for rule, count in failures.facts.caught.items() if count]
    if duplicates := lake.get(DUPLICATES, corpus.key):
        counts += [(f"{kind} duplicates", count) for kind, count in duplicates.facts.kinds.items()]
    return [*counts, ("kept", kept_count(lake, corpus))]


def curation_summary(
    lake: LakeReader, corpora: Sequence[Corpus], scorer: str | None, least: Mapping[str, float], is_exported: bool
) -> str:
    """Of corpora of one language pair. `least` has the lowest good score, by the name of each corpus that has one."""
    low = _count_low_scores(lake, corpora, scorer, least) if scorer and least else None
    if len(corpora) > 1:
        counts = _side_by_side(lake, corpora, low)
    else:
        [corpus] = corpora
        rows = [(label, count, 100 * count / corpus.lines) for label, count in funnel(lake, corpus)]
        counts = f"{table([str(corpus), 'lines', '%'], rows)}\n\n{_overlaps(lake, corpus)}"

    if not scorer:
        return f"{counts}\nAlignment was not checked: a kept pair may not be a translation. --scorer lexacc checks it."
    if low is None:
        return f"{counts}\nAlignment: {scorer} has no threshold of its own, so no pair is left out. Give --min-score."
    share = 100 * low.total() / max(sum(kept_count(lake, corpus) for corpus in corpora), 1)
    limit = " or ".join(f"{value:g}" for value in sorted(set(least.values())))
    export = "The export" if is_exported else f"`export --scorer {scorer} --min-score {limit}`"
    scored = f"{low.total():,} kept pairs ({share:.1f}%) score below {limit} by {scorer}"
    return f"{counts}\nAlignment: {scored}. {export} leaves them out."


def _count_low_scores(
    lake: LakeReader, corpora: Sequence[Corpus], scorer: str, least: Mapping[str, float]
) -> Counter[CorpusKey]:
    counts = Counter[CorpusKey]()
    for limit in set(least.values()):
        alike = [corpus for corpus in corpora if least.get(corpus.name) == limit]
        low = with_score(lake, kept_pairs(lake, alike), alike, scorer, "score").where(F.col("score") < limit)
        counts.update({CorpusKey(*key): count for *key, count in low.groupBy(*CorpusKey._fields).count().collect()})
    return counts


def _side_by_side(lake: LakeReader, corpora: Sequence[Corpus], low: Counter[CorpusKey] | None) -> str:
    largest, lang_pair = largest_overlaps(lake, keys_of(corpora)), corpora[0].lang_pair
    is_measured = lake.current(OVERLAP, (lang_pair,)) is not None
    counted = {
        "lines read": [corpus.lines for corpus in corpora],
        "set aside": [corpus.rejected.total() for corpus in corpora],
        "failed": [failed_checks(lake, corpus) for corpus in corpora],
        "duplicates": [duplicates_found(lake, corpus) for corpus in corpora],
        "kept": [kept_count(lake, corpus) for corpus in corpora],
    }
    totalled = {header: [*counts, sum(counts)] for header, counts in counted.items()}
    columns: dict[str, Sequence[object]] = {lang_pair: [*(corpus.name for corpus in corpora), "in all"], **totalled}
    columns["%"] = [100 * kept / lines for kept, lines in zip(totalled["kept"], totalled["lines read"], strict=True)]
    if low is not None:
        columns["low score"] = [*(low[corpus.key] for corpus in corpora), low.total()]
    if is_measured:
        overlaps = [largest.get(corpus.key) for corpus in corpora]
        columns["largest overlap %"] = [*(overlap.percent if overlap else 0.0 for overlap in overlaps), None]
        columns["with"] = [*(overlap.other if overlap else None for overlap in overlaps), None]
    return table(list(columns), zip(*columns.values(), strict=True)) + (
        "\n" if is_measured else f"\n\n{_STALE_OVERLAP}"
    )


def _overlaps(lake: LakeReader, corpus: Corpus) -> str:
    if not (others := len(lake.all(PAIRS, corpus.lang_pair)) - 1):
        return f"Overlap: the lake has no other {corpus.lang_pair} corpus."
    if not (overlap := lake.current(OVERLAP, (corpus.lang_pair,))):
        return _STALE_OVERLAP
    own = lake.read(OVERLAP, [overlap.key]).where(F.col("corpus") == corpus.name)
    largest = own.select("other", "shared_either", "percent", "new_pairs").orderBy(F.desc("percent"), "other")
    text = table(["overlap with", "shared pairs", "%", "new pairs"], largest.take(MATRIX_CORPORA))
    return text if others <= MATRIX_CORPORA else f"{text}\nThese are the largest of its {others:,} overlaps."
