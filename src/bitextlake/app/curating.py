"""The base of `check`, `dedup` and `score`."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from bitextlake.app.flags import typed_options
from bitextlake.app.job import Outcome
from bitextlake.app.remembering import Group, RememberingJob
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import Scope
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.tables import PAIRS
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.lake import LakeView, Table
from bitextlake.lake.slices import F


class CuratingJob(Scope, RememberingJob):
    """If its corpora remember different settings, it runs once for each group of them."""

    _group: frozenset[CorpusKey] = frozenset()
    """--corpus alone cannot name a group, since a name may stand for corpora in several languages."""

    def corpora(self, lake: LakeView) -> list[Corpus]:
        covers = self._scope()
        return [corpus for corpus in select_corpora(lake, self.lang_pair, self.corpus) if covers(corpus.key)]

    def corpus_keys(self, lake: LakeView) -> list[CorpusKey]:
        """Those that are named need not be in the lake yet."""
        named = [CorpusKey(self.lang_pair, name) for name in self.corpus] if self.lang_pair else []
        return list(filter(self._scope(), named or [pairs.key for pairs in lake.all(PAIRS)]))

    def split(self, groups: Sequence[Group]) -> list[Self]:
        jobs = []
        for group in groups:
            jobs.append(self.using(group).model_copy(update={"corpus": sorted({key.corpus for key in group.keys})}))
            jobs[-1]._group = frozenset(group.keys)
        return jobs

    def sum_up(self, lake: LakeView, outcomes: Sequence[Outcome]) -> str:
        """The summary, if it ran in groups."""
        return "\n\n".join(outcome.summary for outcome in outcomes)

    def step(self, table: Table[Any, F], made: Callable[[F], bool], *rest_of_key: str) -> CurationStep:
        """For `curation_steps`."""
        options = typed_options(self, without=["langs", "corpus"])

        def command(key: CorpusKey) -> str:
            langs = self.langs or key.lang_pair
            return f"bitextlake {self.name} --langs {langs} --corpus {key.corpus} {options}".strip()

        return CurationStep(self._scope(), command, table, made, rest_of_key)

    def _scope(self) -> Callable[[CorpusKey], bool]:
        if self._group:
            return self._group.__contains__
        lang_pair, names = self.lang_pair, set(self.corpus)
        return lambda key: lang_pair in (None, key.lang_pair) and (not names or key.corpus in names)
