"""`bitextlake bucket`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from bitextlake.app.cli import submit
from bitextlake.app.discovery import build
from bitextlake.app.job import Job, Outcome
from bitextlake.base.errors import NothingToWriteError, UserError
from bitextlake.base.options import CorpusName, CorpusNames, PathText, Scope, ScorerName
from bitextlake.formats.writers import outputs
from bitextlake.scoring.buckets.options import EdgeOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from bitextlake.app.runner import Runner
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.corpus.testsets import Test
    from bitextlake.lake.lake import Change, Lake
    from bitextlake.lake.state import SliceRecord

VERSION = 1
BUCKET_MARK = "{bucket}"


class Bucket(EdgeOptions, Scope, Job):
    """Count the kept pairs in each interval of a score, and above each threshold.

    An interval holds its lower edge. The top one holds its upper edge too. With a baseline
    and a test set, it also shows how many of the test set's words each bucket adds.
    """

    name = "bucket"
    reads = ("pairs", "verdicts", "scores", "testsets")
    writes = ("buckets", "oov")

    scorer: ScorerName | None = Field(None, description="The scorer. It may be left out if there is only one.")
    baseline: CorpusNames = Field([], description="The corpora that the buckets would be added to.")
    testset: CorpusName | None = Field(None, description="The test set whose unknown words are counted.")
    out: PathText | None = Field(None, description=f"Export each interval, under a name with {BUCKET_MARK} in it.")
    cumulative: bool = Field(False, description="Export the cumulative buckets, in place of the intervals.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.baseline) != bool(self.testset):
            raise ValueError("--baseline and --testset go together")
        if self.cumulative and not self.out:
            raise ValueError("--cumulative goes with --out. Both kinds of bucket are always counted")
        if self.out:
            if BUCKET_MARK not in self.out or not self.langs:
                raise ValueError(f"--out needs --langs, and {BUCKET_MARK} in it, as in buckets/{BUCKET_MARK}.tsv")
            outputs(self.out, self.langs, False)
        return self

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.corpus.corpora import select_corpora
        from bitextlake.corpus.scores import choose_scorer, has_scores

        lake = runner.store
        corpora = select_corpora(lake, self.lang_pair, self.corpus)
        corpora = corpora if self.corpus else [c for c in corpora if c.name not in self.baseline] or corpora
        scorer = choose_scorer(lake.state, corpora, self.scorer)
        if not self.corpus:
            corpora = [corpus for corpus in corpora if has_scores(lake.state, corpus, scorer)] or corpora
        if self.out and len(corpora) > 1:
            raise UserError("--out exports the buckets of one corpus. Name it with --corpus.")
        changed = [self._count(runner, corpus, scorer) for corpus in corpora]
        parts = [_summary(lake, corpus, scorer) for corpus in corpora]
        parts += [self._export(runner, corpora[0], scorer)] if self.out else []
        return Outcome("\n\n".join(parts), {"corpora": len(corpora)}, not any(changed))

    def _count(self, runner: "Runner", corpus: "Corpus", scorer: str) -> bool:
        from pyspark.sql import functions as F

        from bitextlake.corpus.choosing.pairs import kept_pairs
        from bitextlake.corpus.corpora import select_corpora
        from bitextlake.corpus.scores import score_inputs, with_score
        from bitextlake.corpus.verdicts import refuse_stale
        from bitextlake.engine.session import size_session
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.methods.buckets import bucket_number, bucket_rows, quantile_edges, step_edges

        lake, key = runner.store, (*corpus.key, scorer)
        baseline = select_corpora(lake, corpus.lang_pair, self.baseline) if self.baseline else []
        refuse_stale(lake.state, [corpus, *baseline])
        inputs = [corpus.slice_in("verdicts"), *score_inputs(lake.state, [corpus], scorer)]
        runner.settle([corpus, *baseline])
        made = lake.state.plan("buckets", key, inputs, VERSION, self.quantiles or self.step)
        rates = self._plan_rates(lake, made, baseline) if baseline else None
        if lake.state.holds(made) and (not rates or lake.state.holds(rates)):
            return False

        size_session(sum(each.pairs for each in (corpus, *baseline)))
        pairs = with_score(lake, kept_pairs(lake, [corpus]), [corpus], scorer, "score").where(
            F.col("score").isNotNull()
        )
        with scratch_space(lake) as scratch:
            scores, count = scratch.checkpoint(pairs.select("id", "score"))
            if not count:
                raise UserError(f"No kept pair of {corpus} has a {scorer} score, so there are no buckets.")
            if self.quantiles:
                edges = quantile_edges(scores, count, self.quantiles, scratch.checkpoint)
            else:
                least, most = scores.agg(F.min("score"), F.max("score")).collect()[0]
                edges = step_edges(least, most, self.step)
            number = bucket_number(F.col("score"), edges)
            made.details["rows"] = bucket_rows(
                edges, dict(map(tuple, scores.withColumn("n", number).groupBy("n").count().collect()))
            )
        changes = [_change(lake, made)]
        if rates:
            rates.details["rows"] = self._rates(lake, corpus, baseline, pairs.withColumn("bucket", number), made)
            changes.append(_change(lake, rates))
        lake.commit(changes)
        return True

    def _plan_rates(self, lake: "Lake", buckets: "SliceRecord", baseline: Sequence["Corpus"]) -> "SliceRecord":
        from bitextlake.corpus.choosing.registered import RegisteredTests

        lang_pair, name, _ = buckets.key
        self._test(lake, lang_pair)
        if name in self.baseline:
            raise UserError(f"{name} cannot be its own baseline.")
        tests = RegisteredTests(lake, lang_pair)
        tests.refuse_changed()
        inputs = [*(corpus.slice_in("verdicts") for corpus in baseline), *tests.inputs]
        made = lake.state.plan("oov", buckets.key, inputs, buckets.fingerprint, tests.fingerprint, self.testset)
        made.inputs[buckets.name] = buckets.fingerprint
        made.details = {"shared": {"baseline": ",".join(self.baseline), "testset": self.testset}}
        return made

    def _test(self, lake: "Lake", lang_pair: str) -> "Test":
        """In the direction in which it was registered."""
        from bitextlake.base.languages import Direction
        from bitextlake.corpus.testsets import Test, find_tests

        [test] = find_tests(lake, str(self.testset), [Direction.parse(lang_pair)])
        return Test(test.registered, test.direction.reversed, lake) if test.is_reversed else test

    def _rates(
        self, lake: "Lake", corpus: "Corpus", baseline: Sequence["Corpus"], pairs: "DataFrame", buckets: "SliceRecord"
    ) -> list[dict[str, Any]]:
        """Pairs that match a test set supply no word, since no export has them."""
        from pyspark.sql import functions as F

        from bitextlake.corpus.choosing.exclusions import Exclusions
        from bitextlake.corpus.choosing.pairs import kept_pairs
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.scoring.buckets.vocabulary import BASELINE, TestWords

        words = TestWords(self._test(lake, corpus.lang_pair))
        baseline_pairs = kept_pairs(lake, baseline).withColumn("bucket", F.lit(BASELINE))
        with scratch_space(lake) as scratch:
            parts = []
            for rows, corpora in [(pairs, [corpus]), (baseline_pairs, baseline)]:
                exclusions = Exclusions(lake, rows, corpora, scratch.checkpoint)
                exclusions.leave_out_test_matches()
                parts.append(exclusions.pairs.select("bucket", "src", "tgt"))
            return words.rates(words.sightings(parts[0].unionByName(parts[1])), buckets.details["rows"])

    def _export(self, runner: "Runner", corpus: "Corpus", scorer: str) -> str:
        rows = runner.store.state.slices[f"{corpus.slice_in('buckets')}/{scorer}"].details["rows"]
        said = []
        for place, row in enumerate(row for row in rows if (row["kind"] == "cumulative") == self.cumulative):
            name = f"from-{row['low']}" if self.cumulative else f"{row['low']}-{row['high']}"
            options = {"lake": self.lake, "langs": self.langs, "corpus": corpus.name, "scorer": scorer}
            options |= {"min_score": row["low"], "out": (self.out or "").replace(BUCKET_MARK, name)}
            options |= {"max_score": row["high"]} if place and not self.cumulative else {}
            try:
                said += [runner.run(build("export", options)).summary.splitlines()[0]] if row["pairs"] else []
            except NothingToWriteError as reason:
                said.append(f"{name}: {reason}")
        return "\n".join(said)


def _change(lake: "Lake", made: "SliceRecord") -> "Change":
    from bitextlake.lake.lake import Change

    shared = dict(zip(("lang_pair", "corpus", "scorer"), made.key, strict=True)) | made.details.get("shared", {})
    return Change(made.table, [made], lake.stage_rows(made.table, [row | shared for row in made.details["rows"]]))


def _summary(lake: "Lake", corpus: "Corpus", scorer: str) -> str:
    from bitextlake.base.display import table
    from bitextlake.corpus.verdicts import kept_count
    from bitextlake.scoring.buckets.summary import OOV_COLUMNS, lines_of

    kinds = {kind: lines_of(lake.state, (*corpus.key, scorer), kind) for kind in ("interval", "cumulative")}
    last = kinds["cumulative"][-1]
    rates = [f"{side} {unit}s" for side, unit in OOV_COLUMNS] if last.oov else []
    parts = [f"{corpus} by {scorer}"]
    if unscored := kept_count(lake, corpus) - last.pairs:
        parts[0] += f", without {unscored:,} kept pairs that have no such score"
    for kind, lines in kinds.items():
        parts.append(table([kind, "pairs", *rates], [[line.label, line.pairs, *line.oov] for line in lines]))
    parts += [
        "The rates are unknown words, in percent of the test set's running (tokens) and distinct ones (types)."
    ] * bool(rates)
    return "\n\n".join(parts)


if __name__ == "__main__":
    submit(Bucket)
