"""What curation found in a corpus, in a few lines."""

from collections.abc import Sequence
from typing import Any

from bitextlake.display import table
from bitextlake.lake.corpora import Corpus, all_corpora
from bitextlake.lake.lake import Lake
from bitextlake.lake.verdicts import stats_of


def rejects_phrase(corpus: Corpus) -> str:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in corpus.rejected.most_common())
    return f"{corpus.rejected.total():,} set aside" + (f" ({reasons})" if reasons else "")


def overlap_rows(lake: Lake, lang_pairs: Sequence[str]) -> list[dict[str, Any]]:
    """The rows of `overlap`. There is one for each two corpora, so they fit on the driver."""
    held = [corpus.lang_pair for corpus in all_corpora(lake)]
    keys = [(lang_pair,) for lang_pair in lang_pairs if held.count(lang_pair) > 1]
    return [row.asDict() for row in lake.read("overlap", keys).collect()] if keys else []


def curation_summary(lake: Lake, corpus: Corpus) -> str:
    stats = stats_of(lake.state, corpus)
    kinds = lake.state.slices[corpus.slice_in("duplicates")].details["kinds"]
    counts = [("lines read", corpus.lines), ("set aside", stats["rejected"])]
    counts += [(f"- {reason}", count) for reason, count in corpus.rejected.most_common()]
    counts += [(f"{kind} duplicates", count) for kind, count in kinds.items()]
    counts += [("kept", stats["kept"])]
    funnel = table([str(corpus), "lines", "%"], [(*entry, 100 * entry[1] / corpus.lines) for entry in counts])

    rows = [row for row in overlap_rows(lake, [corpus.lang_pair]) if row["corpus"] == corpus.name]
    if not rows:
        return f"{funnel}\n\nOverlap: the lake has no other {corpus.lang_pair} corpus."
    rows.sort(key=lambda row: (-row["percent"], row["other"]))
    overlap = table(
        ["overlap with", "shared pairs", "%", "new pairs"],
        [[row[name] for name in ("other", "shared_either", "percent", "new_pairs")] for row in rows],
    )
    return f"{funnel}\n\n{overlap}"
