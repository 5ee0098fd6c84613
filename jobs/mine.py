"""`bitextlake mine`"""

from typing import TYPE_CHECKING

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import PathText
from bitextlake.corpus.choosing.options import OUT_HELP, ExportOptions
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.scoring.mining.options import MiningOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord
    from bitextlake.scoring.mining.collections import Collections

VERSION = 2
WATCHED_FILES = 1000
"""So many inputs are recorded with the corpus, for `status` and `export` to notice a change."""

_SETTINGS = {"one_per_line", "text_field", "id_field", "encoding"}


class Mine(MiningOptions, Job):
    """Find the sentences that translate each other in two collections of documents.

    The result is a corpus, best pair first. A pair's margin is how far its score stands
    above those of its sentences' other candidates.
    """

    name = "mine"
    reads = ("lexicons",)
    writes = ("pairs", "rejects", "scores", "collections", "gold_results")

    out: PathText | None = Field(None, description=f"Also export the pairs. {OUT_HELP}")

    def memory_weight(self) -> int:
        return 8

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.curation.export.destination import Destination
        from bitextlake.curation.ingest.inputs import find_inputs
        from bitextlake.scoring.mining.collections import Collections

        Collections.find(self)
        if self.gold:
            find_inputs(self._gold_options())
        if self.rescore:
            self.check_model()
        if isinstance(step := self.out and self._export(), ExportOptions):
            Destination(step).check(lake)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.corpora import Corpus, find_corpus
        from bitextlake.lake.lake import Change
        from bitextlake.scoring.lexicons.store import find_lexicon
        from bitextlake.scoring.mining.collections import Collections
        from bitextlake.scoring.mining.run import MiningRun
        from bitextlake.scoring.scorers.labse import EncoderScorer
        from bitextlake.scoring.scorers.lexacc import LexaccScorer

        lake, key, found = runner.store, (self.langs.lang_pair, self.corpus), Collections.find(self)
        before = find_corpus(lake, key)
        if before and not self.replace and not all(source.is_mined for source in before.sources):
            raise UserError(f"The corpus {before} was ingested. Give --replace to replace it, or another --corpus.")
        lexacc = LexaccScorer(find_lexicon(lake.state, key[0], self.lexicon))
        encoder = EncoderScorer(key[0], self) if self.rescore else None
        made = self._plan(found, [scorer and scorer.identity for scorer in (lexacc, encoder)])
        if not (skipped := lake.state.holds(made)):
            MiningRun(lake, self, found).mine(made, lexacc, encoder)
        else:
            files, made = made.details["sources"][0]["files"], lake.state.slices[made.name].model_copy(deep=True)
            if files != made.details["sources"][0]["files"]:  # They have moved, or were saved again unchanged.
                made.details["sources"][0]["files"] = files
                lake.commit([Change("pairs", [made], None)])
        runner.touch([key])

        corpus, counts = Corpus.of(made), made.details["mining"]
        sentences = " and ".join(
            f"{n:,} {code}" for n, code in zip(counts["sentences"], key[0].split("-"), strict=True)
        )
        parts = [f"{corpus}: {corpus.pairs:,} pairs with a margin from {self.min_score}, out of {sentences} sentences."]
        if self.gold:
            table, is_new = self._against_gold(lake, corpus)
            parts, skipped = [*parts, table], skipped and not is_new
        parts += [runner.run(self._export()).summary] if self.out else []
        return Outcome("\n\n".join(parts), {"pairs": corpus.pairs, "candidates": counts["candidates"]}, skipped)

    def _plan(self, found: "Collections", scorers: list[object]) -> "SliceRecord":
        from bitextlake.base.fingerprints import fingerprint
        from bitextlake.corpus.tables import Source
        from bitextlake.curation.ingest.plan import record
        from bitextlake.lake.state import SliceRecord

        files = [record(file, file.name, file.digest) for file in found.files]
        content = [[(file.part, file.digest) for file in files], list(map(list, found.sides))]
        search = fingerprint(
            VERSION, content, str(self.langs), self.model_dump(include=_SETTINGS), self.wanted, scorers
        )
        settings = {"langs": str(self.langs), "limit": None, "profile": "safe", "mined_as": f"{self.corpus}.mined"}
        source = Source(ordinal=0, files=files[:WATCHED_FILES], settings=settings)
        return SliceRecord(
            table="pairs",
            key=(self.langs.lang_pair, self.corpus),
            fingerprint=fingerprint("mined", search, self.min_score, self.repeats),
            details={"sources": [source.model_dump()], "search": search},
        )

    def _against_gold(self, lake: "Lake", corpus: "Corpus") -> tuple[str, bool]:
        from bitextlake.curation.ingest.testsets import whole_pairs
        from bitextlake.lake.lake import Change
        from bitextlake.scoring.mining.gold import gold_results, gold_table

        gold = [pair[:: -1 if self.langs.flipped else 1] for pair in whole_pairs(self._gold_options()) if all(pair)]
        made = lake.state.plan("gold_results", corpus.key, [corpus.slice_in("pairs")], VERSION, gold)
        if is_new := not lake.state.holds(made):
            made.details["rows"] = gold_results(lake.read("pairs", [corpus.key]), gold)
            rows = [row | {"lang_pair": corpus.lang_pair, "corpus": corpus.name} for row in made.details["rows"]]
            files = lake.stage_rows("gold_results", rows)
            lake.commit([Change("gold_results", [made], files)])
        return gold_table(lake.state.slices[made.name].details["rows"]), is_new

    def _gold_options(self) -> InputOptions:
        files = {"src": self.gold[0], "tgt": self.gold[1]} if len(self.gold) == 2 else {"files": self.gold}
        return InputOptions.model_validate({"langs": self.langs, **files})

    def _export(self) -> Job:
        options = {"lake": self.lake, "langs": self.langs, "corpus": self.corpus, "out": self.out}
        options |= {"scorer": "margin"} if ".lexacc" in str(self.out).lower().rpartition("/")[2] else {}
        return build("export", options, lambda key: f"--{key}")


if __name__ == "__main__":
    submit(Mine)
