"""What the runner does about corpora, for every step."""

from collections.abc import Collection, Iterable
from typing import Any

from bitextlake.corpus.corpora import Corpus, all_corpora
from bitextlake.corpus.files.moves import follow_move
from bitextlake.corpus.tables import CORPUS_STATS, FAILURES, VERDICTS
from bitextlake.corpus.verdicts import RenewVerdicts, refuse_stale
from bitextlake.lake.runner import Policy
from bitextlake.lake.step import Step
from bitextlake.lake.view import LakeView


class CorpusPolicy(Policy):
    def after_load(self, lake: LakeView) -> None:
        follow_move(lake)

    def before_reading(self, lake: LakeView, names: Collection[str]) -> Iterable[Step[Any, Any]]:
        corpora = all_corpora(lake)
        # Duplicates and scores may come after the failures are read.
        refuse_stale(lake, [corpus for corpus in corpora if FAILURES.at(corpus.key) in names], but=["dedup", "score"])
        refuse_stale(lake, [corpus for corpus in corpora if VERDICTS.at(corpus.key) in names])
        derived = (VERDICTS, CORPUS_STATS)
        return [
            RenewVerdicts([corpus for corpus in corpora if any(table.at(corpus.key) in names for table in derived)])
        ]


def corpora_among(lake: LakeView, names: Collection[str]) -> list[Corpus]:
    """Those that one of the named slices belongs to."""
    keys = {tuple(name.split("/")[1:3]) for name in names}
    return [corpus for corpus in all_corpora(lake) if corpus.key in keys]
