"""`bitextlake overlap`"""

from collections import Counter
from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Scope

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord

VERSION = 1


class Overlap(Scope, Job):
    """Measure how much of each corpus is in each other one, and print their sizes.

    All corpora of a language pair are always compared. With two or more names,
    --corpus narrows what is printed to those.
    """

    name = "overlap"
    reads = ("pairs", "corpus_stats")
    writes = ("overlap",)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.corpora import all_corpora, select_corpora
        from bitextlake.corpus.verdicts import stats_of
        from bitextlake.curation.overlap.tables import matrices, matrix_table, sizes_table
        from bitextlake.curation.summary import overlap_rows

        lake = runner.store
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        lang_pairs = sorted({corpus.lang_pair for corpus in corpora})
        runner.settle(corpora)
        if len(self.corpus) == 1:
            corpora = [c for c in all_corpora(lake) if c.lang_pair in lang_pairs and stats_of(lake.state, c)]
        planned = [lake.state.plan("overlap", (name,), [f"pairs/{name}/"], VERSION) for name in lang_pairs]
        stats = [dict(stats_of(lake, corpus)) for corpus in corpora]
        outdated = [made for made in planned if not lake.state.holds(made)]
        if outdated:
            _measure(lake, outdated)

        rows = overlap_rows(lake, lang_pairs)
        parts = [sizes_table(stats, rows)]
        for title, matrix in matrices(stats, rows).items():
            parts.append(f"Percent of the row's pairs with a side in the column's ({title}):\n{matrix_table(matrix)}")
        return Outcome("\n\n".join(parts), {"corpora": len(corpora)}, not outdated)


def _measure(lake: "Lake", slices: list["SliceRecord"]) -> None:
    from bitextlake.corpus.corpora import all_corpora, keys_of
    from bitextlake.engine.session import size_session
    from bitextlake.lake.lake import Change
    from bitextlake.lake.scratch import scratch_space
    from bitextlake.methods.overlap import count_overlap

    held = Counter(corpus.lang_pair for corpus in all_corpora(lake))
    compared = {made.key[0] for made in slices if held[made.key[0]] > 1}
    corpora = [corpus for corpus in all_corpora(lake) if corpus.lang_pair in compared]
    files = []
    if corpora:
        size_session(sum(corpus.pairs for corpus in corpora))
        names = sorted({corpus.name for corpus in corpora})
        with scratch_space(lake) as scratch:
            files = lake.stage(
                "overlap", count_overlap(lake.read("pairs", keys_of(corpora)), names, scratch.checkpoint)
            )
    lake.commit([Change("overlap", slices, files)])


if __name__ == "__main__":
    submit(Overlap)
