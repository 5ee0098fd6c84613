"""What the jobs found about a corpus, and the one step that derives `verdicts` and `corpus_stats` from it."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.keys import CorpusKey
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.tables import CHECKS, CORPUS_STATS, DUPLICATES, FAILURES, PAIRS, VERDICTS, CorpusStats
from bitextlake.corpus.unfinished import owed_steps, refuse_unfinished
from bitextlake.engine.rows import join_side
from bitextlake.lake import AnyTarget, Facts, Inputs, LakeView, Output, Step, Table, Target

VERSION = 1
FINDINGS: dict[str, Table[CorpusKey, Any]] = {"check": FAILURES, "dedup": DUPLICATES}
"""The tables that verdicts rest on, by the command that writes each."""
VERDICT_BYTES = 200
"""What a row of `verdicts` takes in a join's hash table."""

_TOKENS = ("src_tokens", "tgt_tokens")


def outdated_commands(lake: LakeView, corpus: Corpus) -> dict[str, str]:
    """The jobs whose findings about the corpus are stale or unfinished, each with the command that renews them."""
    commands, owed = {}, {step.result: step.command for step in owed_steps(lake.state, corpus)}
    for job, table in FINDINGS.items():
        findings = lake.get(table, corpus.key)
        if command := owed.get(table.at(corpus.key)):
            commands[job] = command
        elif findings and findings.stale:
            commands[job] = f"bitextlake {job} {corpus.flags}"  # The corpus remembers the other options.
        elif not findings and table is FAILURES and (checks := lake.get(CHECKS, corpus.key)):
            # It measured the pairs, and stopped before deciding on them.
            commands[job] = f"bitextlake {job} {corpus.flags} {checks.facts.flags}".strip()
    return commands


def refuse_stale(lake: LakeView, corpora: Sequence[Corpus], but: Sequence[str] = ()) -> None:
    """Also refuses an unfinished corpus. `but` names the jobs whose results the caller can do without."""
    refuse_unfinished(lake.state, corpora, before_scores="score" in but)
    for corpus in corpora:
        if commands := [f"`{text}`" for job, text in outdated_commands(lake, corpus).items() if job not in but]:
            raise UserError(f"The findings about {corpus} are stale or unfinished. Run {' and '.join(commands)}.")


def stats_of(lake: LakeView, corpus: Corpus) -> CorpusStats | None:
    """None if they are stale."""
    stats = lake.current(CORPUS_STATS, corpus.key)
    return stats.facts if stats else None


def kept_count(lake: LakeView, corpus: Corpus) -> int:
    return corpus.pairs - dropped_pairs(lake, [corpus])


def failed_checks(lake: LakeView, corpus: Corpus) -> int:
    failures = lake.get(FAILURES, corpus.key)
    return failures.facts.failed if failures else 0


def duplicates_found(lake: LakeView, corpus: Corpus) -> int:
    duplicates = lake.get(DUPLICATES, corpus.key)
    return sum(duplicates.facts.kinds.values()) if duplicates else 0


def dropped_pairs(lake: LakeView, corpora: Sequence[Corpus]) -> int:
    return sum(failed_checks(lake, corpus) + duplicates_found(lake, corpus) for corpus in corpora)


class RenewVerdicts(Step[Any, Any]):
    """The runner does this before any step that reads them. A corpus with stale findings gets only its sizes."""

    accepts_stale = True

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        self._corpora = {corpus.key: corpus for corpus in corpora}

    def plan(self, lake: LakeView) -> list[AnyTarget]:
        targets: list[AnyTarget] = []
        for key, corpus in self._corpora.items():
            inputs = [table.at(key) for table in (PAIRS, CHECKS, FAILURES, DUPLICATES)]
            if not outdated_commands(lake, corpus):
                targets.append(Target(VERDICTS, key, inputs, [VERSION]))
            # The counts are missing while a step is owed, which changes no input.
            stats = stats_of(lake, corpus)
            lacks_counts = stats and stats.kept is None and not outdated_commands(lake, corpus)
            targets.append(Target(CORPUS_STATS, key, inputs, [VERSION], corpus.pairs, is_due=lacks_counts or None))
        return targets

    def compute(self, due: list[AnyTarget], inputs: Inputs) -> Iterator[Output]:
        output, corpora = Output(), [self._corpora[target.key] for target in due if target.table is CORPUS_STATS]
        if decided := [self._corpora[target.key] for target in due if target.table is VERDICTS]:
            output.add_rows(inputs.store(VERDICTS, _verdicts(inputs, decided)))
        sizes = _sizes(inputs, corpora)
        for target in due:
            if target.table is VERDICTS:
                output.add(target, Facts())
            else:
                stats = _stats(inputs, self._corpora[target.key], sizes[target.key])
                output.add(target, stats, [stats.model_dump()])
        yield output


def with_further_reasons(rows: DataFrame, further: DataFrame) -> DataFrame:
    """A row for each pair that is in either, with the `reasons` of the first and then of the second."""
    both = rows.select(*PAIR_KEY, "reasons").join(
        further.select(*PAIR_KEY, F.col("reasons").alias("further")), PAIR_KEY, "full"
    )
    return both.select(*PAIR_KEY, F.coalesce(F.concat("reasons", "further"), "reasons", "further").alias("reasons"))


def _verdicts(inputs: Inputs, corpora: Sequence[Corpus]) -> DataFrame:
    pairs, failures, duplicates = (inputs.read(table, keys_of(corpora)) for table in (PAIRS, FAILURES, DUPLICATES))
    duplicates = duplicates.withColumn("reasons", F.array(F.concat("kind", F.lit("_duplicate"))))
    dropped = with_further_reasons(failures, duplicates)
    return pairs.join(join_side(dropped, dropped_pairs(inputs, corpora), VERDICT_BYTES), PAIR_KEY, "left").select(
        *PAIR_KEY, F.col("reasons").isNull().alias("kept"), F.coalesce("reasons", F.array()).alias("reasons")
    )


def _sizes(inputs: Inputs, corpora: Sequence[Corpus]) -> dict[CorpusKey, dict[str, int]]:
    """Distinct pairs and their tokens. They are counted again only if the pairs have changed."""
    sizes = {}
    for corpus in corpora:
        earlier, pairs = inputs.get(CORPUS_STATS, corpus.key), PAIRS.at(corpus.key)
        if earlier and earlier.inputs[pairs] == inputs.fingerprint_of(pairs):
            sizes[corpus.key] = earlier.facts.model_dump(include={"distinct_pairs", *_TOKENS})
    if missing := [corpus for corpus in corpora if corpus.key not in sizes]:
        # Two numbers are far quicker to group by than the two hashes, and still have 128 bits.
        halves = [F.xxhash64(F.lit(half), "src_hash", "tgt_hash") for half in (0, 1)]
        counted = (
            Numbering(missing)
            .number(inputs.read(PAIRS, keys_of(missing)))
            .groupBy("corpus_index", *halves)
            .agg(*(F.min_by(name, "pair_id").alias(name) for name in _TOKENS))
            .groupBy("corpus_index")
            .agg(F.count("*").alias("distinct_pairs"), *(F.sum(name).alias(name) for name in _TOKENS))
        )
        for row in (row.asDict() for row in counted.collect()):
            sizes[missing[row.pop("corpus_index")].key] = row
    return sizes


def _stats(lake: LakeView, corpus: Corpus, sizes: dict[str, int]) -> CorpusStats:
    counts = sizes | {"read": corpus.lines, "rejected": corpus.rejected.total()}
    if not outdated_commands(lake, corpus):
        counts |= {"failed_checks": failed_checks(lake, corpus), "duplicates": duplicates_found(lake, corpus)}
        counts["kept"] = kept_count(lake, corpus)
    return CorpusStats(lang_pair=corpus.lang_pair, corpus=corpus.name, **counts)
