"""`bitextlake testset validate`"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import UserError
from bitextlake.base.options import CorpusName, Langs, Metavar, PathText, comma_separated
from bitextlake.base.progress import note
from bitextlake.curation.ingest.options import ColumnName, TableFormat

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.corpus.testsets import Test
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord
    from bitextlake.testsets.judgements import Judgements

VERSION = 1


class TestsetValidate(Job):
    """Test whether a metric ranks systems more as people do on the hardest sentences.

    It compares the hardest share of a test set with the longest, and with random subsets.
    First run `evaluate` on the systems, and `difficulty` on the test set.
    """

    name = "testset validate"
    reads = ("testsets", "translations", "segment_scores", "mean_difficulty")
    writes = ("validations",)

    langs: Langs = Field(description="The direction of the systems.")
    testset: CorpusName = Field(description="The registered test set.")
    human: PathText = Field(
        description="A table of MQM or DA scores, with the columns system, line (from 1) and score."
    )
    metric: Literal["bleu", "chrf", "ter", "bertscore", "comet"] = Field("bleu", description="The metric that ranks.")
    lower_is_better: bool = Field(False, description="The human scores are penalties.")
    percent: Annotated[list[Annotated[float, Field(gt=0, le=100)]], BeforeValidator(comma_separated), Metavar("X")] = (
        Field([], description="The shares to try. By default 10 to 100, in tens.")
    )
    subsets: int = Field(1000, ge=10, le=100_000, description="Random subsets of each size.")
    seed: int = Field(0, ge=0, lt=2**32, description="Their seed.")
    system_col: ColumnName | None = Field(None, description="The column of the system: its name, or its number from 1.")
    line_col: ColumnName | None = Field(None, description="That of the line.")
    score_col: ColumnName | None = Field(None, description="That of the score.")
    format: TableFormat | None = Field(None, description="The format, where the name does not tell it.")

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.files.finding import named_file
        from bitextlake.corpus.testsets import find_tests
        from bitextlake.lake.lake import Change
        from bitextlake.testsets.difficulty.sentences import key_of
        from bitextlake.testsets.judgements import Judgements
        from bitextlake.testsets.summary import validation_grid
        from bitextlake.translation.evaluation.comparisons import metrics_of

        lake, [test] = runner.store, find_tests(runner.store, self.testset, [self.langs])
        columns = {"system": self.system_col, "line": self.line_col, "score": self.score_col}
        human = Judgements(named_file(self.human, None), columns, self.format, test.lines)
        held = {made.key[3]: made for made in metrics_of(lake.state, test.key) if made.key[4] == self.metric}
        scored = {name: held[system] for name, system in human.matched(list(held)).items()}
        if len({made.details["signature"] for made in scored.values()}) > 1:
            raise UserError(f"The systems' {self.metric} scores have different signatures. Evaluate them alike.")
        difficulty = lake.state.get("mean_difficulty", key_of(test.registered, self.langs.source))
        if not difficulty or difficulty.stale:
            raise UserError(
                f"First run `bitextlake difficulty --langs {self.langs} --corpus {self.testset} --role test`."
            )
        if others := sorted(set(human.scores) - set(scored)):
            note(f"Left out, since the lake has no {self.metric} for them: {', '.join(others)}.")

        settings = self.model_dump(include={"lower_is_better", "percent", "subsets", "seed"})
        inputs = [difficulty.name, *(made.name for made in scored.values())]
        made = lake.state.plan("validations", (*test.key, self.metric), inputs, VERSION, settings, human.scores)
        if not (skipped := lake.state.holds(made)):
            made.details = {"rows": self._rows(lake, test, human, scored, difficulty), "systems": len(scored)}
            rows = [row | made.columns | {"systems": len(scored)} for row in made.details["rows"]]
            lake.commit([Change("validations", [made], lake.stage_rows("validations", rows))])
        return Outcome(str(validation_grid(lake.state.slices[made.name])), {"systems": len(scored)}, skipped)

    def _rows(
        self,
        lake: "Lake",
        test: "Test",
        human: "Judgements",
        scored: dict[str, "SliceRecord"],
        difficulty: "SliceRecord",
    ) -> list[dict[str, Any]]:
        import numpy as np

        from bitextlake.engine.session import size_session
        from bitextlake.methods.metrics.metric import mean_score
        from bitextlake.methods.metrics.surface import Surface
        from bitextlake.testsets.validation import validate
        from bitextlake.translation.evaluation.results import by_system

        size_session(0)
        outputs = by_system(lake, "translations", [made.key[:4] for made in scored.values()], "hypothesis")
        for name, made in scored.items():
            human.check_lines(name, outputs[made.key[3]])
        known = dict(map(tuple, lake.read("mean_difficulty", [difficulty.key]).select("text", "difficulty").collect()))
        judged, sources = set.intersection(*(set(human.scores[name]) for name in scored)), test.texts(test.lake)[0]
        lines = [line for line in sorted(judged) if known.get(sources[line - 1]) is not None]
        if len(lines) < 10:
            raise UserError(f"Only {len(lines)} lines have a difficulty and a human score for every system.")
        if len(lines) < len(judged):
            note(f"{len(judged) - len(lines):,} judged lines are left out, since their round trip was truncated.")
        stored = by_system(lake, "segment_scores", [made.key for made in scored.values()], "statistics")
        statistics = np.array([stored[made.key[3]] for made in scored.values()])[:, np.array(lines) - 1]
        scores = np.array([[human.scores[name][line] for line in lines] for name in scored])
        values = {"hardest": [known[sources[n - 1]] for n in lines], "longest": [len(sources[n - 1]) for n in lines]}
        orders = {name: np.argsort(-np.array(found), kind="stable") for name, found in values.items()}
        # From their statistics on, the scores no longer depend on a tokeniser or on case.
        score = Surface(self.metric, "13a", 1).score if self.metric in ("bleu", "chrf", "ter") else mean_score
        sign = -1 if self.lower_is_better != (self.metric == "ter") else 1
        percents = sorted(set(self.percent)) or list(map(float, range(10, 101, 10)))
        return validate(sign * scores, statistics, score, orders, percents, self.subsets, self.seed)


if __name__ == "__main__":
    submit(TestsetValidate)
