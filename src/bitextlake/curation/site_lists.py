"""The files of `--block-sites`, and the pairs of a lake that they block."""

from collections.abc import Sequence

from pyspark.sql import DataFrame

from bitextlake.base.keys import CorpusKey
from bitextlake.checks.sites import ListReader, Sites
from bitextlake.checks.transforms import (
    site_findings,
)
from bitextlake.corpus.files.finding import named_file
from bitextlake.corpus.tables import PAIRS
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import broadcast, release
from bitextlake.lake import Inputs

_FINDING_BYTES = 200


class SiteLists:
    def __init__(self, paths: Sequence[str]) -> None:
        self._files = [named_file(path, None) for path in paths]

    @property
    def digests(self) -> list[str]:
        return [file.digest for file in self._files]

    def check(self) -> None:
        """Refuses a file that names no site. It reads no further than the first."""
        for file in self._files:
            next(ListReader(file).runs())

    def findings(self, inputs: Inputs, keys: Sequence[CorpusKey]) -> tuple[DataFrame | None, set[CorpusKey]]:
        """The `site_findings` of those corpora, and the corpora that have no URL."""
        if not self._files:
            return None, set()
        sites = broadcast(Sites.read(self._files))
        found, count = inputs.checkpoint(site_findings(inputs.read(PAIRS, keys), sites))
        release(sites)
        with_urls = {CorpusKey(*row) for row in found.select(*CorpusKey._fields).distinct().collect()}
        return join_side(found, count, _FINDING_BYTES), set(keys) - with_urls
