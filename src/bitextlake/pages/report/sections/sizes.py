"""The sizes of the corpora, and their overlap."""

from typing import Any

from bitextlake.corpus.corpora import all_corpora
from bitextlake.corpus.verdicts import stats_of
from bitextlake.curation.overlap.summary import (
    MATRIX_CORPORA,
    largest_overlaps,
    names_in,
    read_matrices,
    unmeasured_among,
)
from bitextlake.pages.report.section import Section, Subject

MATRICES = 6


def gather(subject: Subject) -> dict[str, Any]:
    """Where there is room, the lake's other corpora of the same language pairs are shown too."""
    lake, own = subject.lake, {corpus.key for corpus in subject.corpora}
    lang_pairs, largest = sorted({key.lang_pair for key in own}), largest_overlaps(subject.lake, list(own))
    closest = {(key.lang_pair, largest[key].other) for key in own & set(largest)}
    held = [all_corpora(lake, lang_pair) for lang_pair in lang_pairs]
    for corpora in held:
        corpora.sort(key=lambda corpus: (corpus.key not in own, corpus.key not in closest, -corpus.pairs))
    stats = {c.key: each for corpora in held for c in corpora[:MATRIX_CORPORA] if (each := stats_of(lake, c))}
    matrices = read_matrices(lake, list(stats))
    titles = sorted(matrices, key=lambda title: title in lang_pairs)
    return {
        "stats": [stats[key] for key in sorted(stats)],
        "largest": largest,
        "matrices": [(title, names_in(matrices[title]), matrices[title]) for title in titles[:MATRICES]],
        "abridged": len(titles) > MATRICES or max(map(len, held)) > MATRIX_CORPORA,
        "unmeasured": unmeasured_among(lake, lang_pairs),
    }


SECTION = Section("Sizes and overlap", 30, gather)
