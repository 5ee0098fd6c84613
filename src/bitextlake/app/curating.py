"""The base of `check`, `dedup` and `score`."""

from collections.abc import Callable
from typing import Any

from bitextlake.app.flags import typed_options
from bitextlake.app.job import Job
from bitextlake.base.keys import CorpusKey
from bitextlake.base.options import Scope
from bitextlake.corpus.corpora import Corpus, select_corpora
from bitextlake.corpus.unfinished import CurationStep
from bitextlake.lake.slices import F, Table
from bitextlake.lake.view import LakeView


class CuratingJob(Scope, Job):
    def corpora(self, lake: LakeView) -> list[Corpus]:
        return select_corpora(lake, self.lang_pair, self.corpus)

    def step(self, table: Table[Any, F], made: Callable[[F], bool], *rest_of_key: str) -> CurationStep:
        """For `curation_steps`."""
        lang_pair, names, options = self.lang_pair, set(self.corpus), typed_options(self, without=["langs", "corpus"])

        def covers(key: CorpusKey) -> bool:
            return lang_pair in (None, key.lang_pair) and (not names or key.corpus in names)

        def command(key: CorpusKey) -> str:
            langs = self.langs or key.lang_pair
            return f"bitextlake {self.name} --langs {langs} --corpus {key.corpus} {options}".strip()

        return CurationStep(covers, command, table, made, rest_of_key)
