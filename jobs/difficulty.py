"""`bitextlake difficulty`"""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import CorpusName, Language, Metavar, comma_separated
from bitextlake.curation.ingest.options import PoolOptions
from bitextlake.testsets.options import RoundTripOptions

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake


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

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.curation.ingest.pool import pool_files

        pool_files(self)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import table
        from bitextlake.curation.ingest.pool import load_pool
        from bitextlake.lake.state import slice_name
        from bitextlake.testsets.difficulty.round_trip import round_trips
        from bitextlake.testsets.difficulty.run import measure_difficulty
        from bitextlake.testsets.difficulty.sentences import find_sentences, sentences_of

        lake = runner.store
        source = None if self.files else find_sentences(lake, self.corpus, self.langs[0], self.role)
        trips = round_trips(lake, self, self.pivot or [direction.target for direction in self.langs])
        sentences = sentences_of(lake, source or load_pool(lake, self.language, self.corpus, self), self.language)
        skipped = not measure_difficulty(lake, sentences, trips)
        found = {t.pivot: lake.state.slices[slice_name("difficulty", (*sentences.key, t.pivot))].details for t in trips}
        rows = [
            [
                self.corpus,
                pivot,
                each["sentences"],
                each["truncated"],
                None if each["mean"] is None else f"{each['mean']:.3f}",
            ]
            for pivot, each in found.items()
        ]
        summary = table([sentences.key[2], "pivot", "distinct sentences", "truncated", "mean difficulty"], rows)
        return Outcome(summary, {"sentences": found[trips[0].pivot]["sentences"]}, skipped)


if __name__ == "__main__":
    submit(Difficulty)
