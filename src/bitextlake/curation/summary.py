"""What curation found in a corpus, in a few lines."""

from collections.abc import Sequence
from typing import Any

from bitextlake.base.display import table
from bitextlake.corpus.corpora import Corpus, all_corpora
from bitextlake.lake.lake import Lake


def rejects_phrase(corpus: Corpus) -> str:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in corpus.rejected.most_common())
    return f"{corpus.rejected.total():,} set aside" + (f" ({reasons})" if reasons else "")


def overlap_rows(lake: Lake, lang_pairs: Sequence[str]) -> list[dict[str, Any]]:
    """The rows of `overlap`. There is one for each two corpora, so they fit on the driver."""
    held = [corpus.lang_pair for corpus in all_corpora(lake)]
    keys = [(lang_pair,) for lang_pair in lang_pairs if held.count(lang_pair) > 1]
    return [row.asDict() for row in lake.read("overlap", keys).collect()] if keys else []


def funnel(lake: Lake, corpus: Corpus) -> list[tuple[str, int]]:
    """From lines read to pairs kept. A label that starts with a dash is a part of the one above."""
    stats, failures, duplicates = (
        lake.state.get(name, corpus.key) for name in ("corpus_stats", "failures", "duplicates")
    )
    assert stats
    counts = [("lines read", corpus.lines), ("set aside", corpus.rejected.total())]
    counts += [(f"- {reason}", count) for reason, count in corpus.rejected.most_common()]
    if failures:
        counts += [("failed checks", failures.details["failed"])]
        counts += [(f"- {rule}", count) for rule, count in failures.details["caught"].items() if count]
    if duplicates:
        counts += [(f"{kind} duplicates", count) for kind, count in duplicates.details["kinds"].items()]
    return [*counts, ("kept", stats.details["kept"])]


def curation_summary(lake: Lake, corpus: Corpus) -> str:
    counts = funnel(lake, corpus)
    summary = table([str(corpus), "lines", "%"], [(*entry, 100 * entry[1] / corpus.lines) for entry in counts])

    rows = [row for row in overlap_rows(lake, [corpus.lang_pair]) if row["corpus"] == corpus.name]
    if not rows:
        alone = [other.lang_pair for other in all_corpora(lake)].count(corpus.lang_pair) == 1
        said = (
            f"the lake has no other {corpus.lang_pair} corpus"
            if alone
            else "stale, since another run has changed the lake"
        )
        return f"{summary}\n\nOverlap: {said}."
    rows.sort(key=lambda row: (-row["percent"], row["other"]))
    overlap = table(
        ["overlap with", "shared pairs", "%", "new pairs"],
        [[row[name] for name in ("other", "shared_either", "percent", "new_pairs")] for row in rows],
    )
    return f"{summary}\n\n{overlap}"
