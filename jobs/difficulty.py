"""`bitextlake difficulty`"""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.display import table
from bitextlake.base.options import CorpusName, Language, Metavar, comma_separated
from bitextlake.corpus.tables import MONOLINGUAL
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.curation.ingest.pool import ReadPool, pool_files
from bitextlake.lake import LakeView, Runner
from bitextlake.testsets.difficulty.round_trip import round_trips
from bitextlake.testsets.difficulty.run import MeasureDifficulty
from bitextlake.testsets.difficulty.sentences import find_origin, sentences_of
from bitextlake.testsets.options import RoundTripOptions
from bitextlake.testsets.tables import DIFFICULTY


class Difficulty(RoundTripOptions, PoolOptions, Job):
    """Measure how hard sentences are to translate, by a round trip through another language.

    The difficulty is 1 less the BERTScore recall between a sentence and what comes back.
    Each distinct sentence is translated once, and a killed run resumes.
    """

    name = "difficulty"
    reads = ("monolingual", "pairs", "testsets", "systems")
    writes = ("monolingual", "difficulty", "mean_difficulty")

    corpus: CorpusName = Field(description="The pool, corpus or test set. With files, a name for their pool.")
    role: Literal["mono", "train", "test"] | None = Field(
        None, description="Which of those it is, if they share the name."
    )
    pivot: Annotated[list[Language], BeforeValidator(comma_separated), Metavar("LANGUAGE")] = Field(
        [], description="The languages to go through, in place of the targets of --langs."
    )

    @model_validator(mode="after")
    def _goes_elsewhere(self) -> Self:
        if self.language in self.pivot:
            raise ValueError(f"the sentences are in {self.language}, so that cannot be a pivot")
        return self

    def preflight(self, lake: LakeView) -> None:
        pool_files(self)

    def run(self, runner: Runner) -> Outcome:
        lake = runner.lake
        origin = None if self.files else find_origin(lake, self.corpus, self.langs[0], self.role)
        trips = round_trips(lake, self, self.pivot or [direction.target for direction in self.langs])
        if not origin:
            runner.make(pool := ReadPool(self.language, self.corpus, self))
            origin = lake.one(MONOLINGUAL, pool.key)
        sentences = sentences_of(origin, self.language)
        skipped = not runner.make(measure := MeasureDifficulty(sentences, trips))

        rows = []
        for key in measure.trips:
            facts = lake.one(DIFFICULTY, key).facts
            mean = None if facts.mean is None else f"{facts.mean:.3f}"
            rows.append([self.corpus, key.pivot, facts.sentences, facts.truncated, mean])
        summary = table([sentences.key.source, "pivot", "distinct sentences", "truncated", "mean difficulty"], rows)
        return Outcome(summary, {"sentences": facts.sentences}, skipped)


if __name__ == "__main__":
    submit(Difficulty)
