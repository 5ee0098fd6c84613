"""`bitextlake ingest`"""

from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import CorpusName
from bitextlake.ingest.options import InputOptions

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.lake import Lake


class Ingest(InputOptions, Job):
    """Read and normalise a corpus.

    Every line ends as a row of pairs or of rejects. A file that has changed since
    it was ingested is read again.
    """

    name = "ingest"
    writes = ("pairs", "rejects")

    corpus: CorpusName = Field(description="The name of the corpus.")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.ingest.inputs import find_inputs

        find_inputs(self)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.ingest.inputs import find_inputs
        from bitextlake.ingest.load import load
        from bitextlake.ingest.plan import plan_ingest
        from bitextlake.lake.corpora import find_corpus
        from bitextlake.lake.summary import rejects_phrase

        lake, key = runner.lake, (self.langs.lang_pair, self.corpus)
        plan = plan_ingest(key, find_corpus(lake, key), find_inputs(self), self.append, self.replace)
        load(lake, [plan])
        runner.touch([key])
        corpus = find_corpus(lake, key)
        assert corpus
        counts = {"read": corpus.lines, "pairs": corpus.pairs, "rejected": corpus.rejected.total()}
        summary = f"{corpus}: {corpus.lines:,} lines read, {corpus.pairs:,} pairs, {rejects_phrase(corpus)}."
        return Outcome(summary, counts, skipped=not plan.readings)


if __name__ == "__main__":
    Ingest.main()
