"""`bitextlake mine`"""

from pydantic import Field

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import PathText
from bitextlake.corpus.choosing.options import OUT_HELP
from bitextlake.corpus.corpora import Corpus, find_corpus
from bitextlake.corpus.tables import PAIRS
from bitextlake.curation.ingest.inputs import find_inputs
from bitextlake.curation.ingest.options import InputOptions
from bitextlake.curation.ingest.testsets import whole_pairs
from bitextlake.lake import LakeView, Runner
from bitextlake.scoring.mining.collections import Collections
from bitextlake.scoring.mining.corpus import MARGIN
from bitextlake.scoring.mining.gold import CompareWithGold, gold_table
from bitextlake.scoring.mining.options import MiningOptions
from bitextlake.scoring.mining.step import MineCorpus
from bitextlake.scoring.tables import GOLD_RESULTS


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

    def preflight(self, lake: LakeView) -> None:
        Collections.find(self)
        if self.gold:
            find_inputs(self._gold_options())
        if self.rescore:
            self.check_model()
        for export in self.follow_ups(lake):
            export.preflight(lake)

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        before = find_corpus(lake, (self.langs.lang_pair, self.corpus))
        if before and not self.replace and not all(source.is_mined for source in before.sources):
            raise UserError(f"The corpus {before} was ingested. Give --replace to replace it, or another --corpus.")
        renewed = runner.make(step := MineCorpus(lake, self))
        runner.save_facts(step.with_moved_files(lake))

        pairs = lake.one(PAIRS, step.key)
        corpus, counts = Corpus.of(pairs), pairs.facts.mining
        assert counts
        sides = zip(counts.sentences, corpus.lang_pair.split("-"), strict=True)
        sentences = " and ".join(f"{count:,} {code}" for count, code in sides)
        parts = [f"{corpus}: {corpus.pairs:,} pairs with a margin from {self.min_score}, out of {sentences} sentences."]
        if self.gold:
            gold = [self.as_stored(pair) for pair in whole_pairs(self._gold_options()) if all(pair)]
            renewed += runner.make(CompareWithGold(corpus, gold))
            parts.append(gold_table(lake.one(GOLD_RESULTS, corpus.key).facts))
        return Outcome("\n\n".join(parts), {"pairs": corpus.pairs, "candidates": counts.candidates}, not renewed)

    def follow_ups(self, lake: LakeView) -> list[Job]:
        if not self.out:
            return []
        options = {"lake": self.lake, "langs": self.langs, "corpus": self.corpus, "out": self.out}
        if ".lexacc" in self.out.lower().rpartition("/")[2]:
            options["scorer"] = MARGIN
        return [build("export", options, lambda key: f"--{key}")]

    def _gold_options(self) -> InputOptions:
        files = {"src": self.gold[0], "tgt": self.gold[1]} if len(self.gold) == 2 else {"files": self.gold}
        return InputOptions.model_validate({"langs": self.langs, **files})


if __name__ == "__main__":
    submit(Mine)
