"""The sizes of the corpora, and their overlap."""

from typing import Any

from bitextlake.corpus.corpora import all_corpora
from bitextlake.corpus.verdicts import stats_of
from bitextlake.curation.overlap.tables import Matrix, matrices
from bitextlake.curation.summary import overlap_rows
from bitextlake.pages.report import plots
from bitextlake.pages.report.section import Section, Subject

MAPS = 6
CORPORA_PER_MAP = 12


def gather(subject: Subject) -> dict[str, Any]:
    """The lake's other corpora of the same language pairs are shown too, since overlap is with them."""
    lake, lang_pairs = subject.lake, sorted({corpus.lang_pair for corpus in subject.corpora})
    corpora = [corpus for corpus in all_corpora(lake) if corpus.lang_pair in lang_pairs]
    stats = [dict(row) for corpus in corpora if (row := stats_of(lake.state, corpus))]
    overlap = overlap_rows(lake, lang_pairs)
    ranked = [c.name for c in sorted(corpora, key=lambda corpus: (corpus not in subject.corpora, -corpus.pairs))]

    def plot(matrix: Matrix) -> str:
        names = sorted({name for name, _ in matrix}, key=ranked.index)[:CORPORA_PER_MAP]
        return plots.heat_map(sorted(names), matrix)

    found = matrices(stats, overlap)
    titles = sorted(found, key=lambda title: title in lang_pairs)
    held, measured = [corpus.lang_pair for corpus in corpora], {row["lang_pair"] for row in overlap}
    return {
        "stats": stats,
        "unique": {(row["lang_pair"], row["corpus"]): row["unique_pairs"] for row in overlap},
        "maps": [(title, plot(found[title])) for title in titles[:MAPS]],
        "abridged": len(titles) > MAPS or any(held.count(name) > CORPORA_PER_MAP for name in lang_pairs),
        "unmeasured": [name for name in lang_pairs if held.count(name) > 1 and name not in measured],
    }


SECTION = Section("Sizes and overlap", 30, gather)
