"""The one step that derives `verdicts` and `corpus_stats` from what the jobs found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bitextlake.base.errors import UserError
from bitextlake.base.keys import Key
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.unfinished import owed_steps, refuse_unfinished
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.state import Slice, State

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

VERSION = 1
FINDINGS = {"failures": "check", "duplicates": "dedup"}
"""The tables that verdicts rest on, each with the command that writes it."""
VERDICT_BYTES = 200
"""What a row of `verdicts` takes in a join's hash table."""


def outdated_commands(state: State, corpus: Corpus) -> dict[str, str]:
    """The jobs whose findings about the corpus are stale or unfinished, each with the command that renews them."""
    commands, owed = {}, {step.result: step.command for step in owed_steps(state, corpus)}
    for table, job in FINDINGS.items():
        if corpus.slice_in(table) in owed:
            commands[job] = owed[corpus.slice_in(table)]
            continue
        made = state.get(table, corpus.key)
        if not made and job == "check":  # It measured the pairs, and stopped before deciding on them.
            made = state.get("checks", corpus.key)
        elif made and not made.stale:
            continue
        if made:
            commands[job] = f"bitextlake {job} {corpus.flags} {made.details['flags']}".strip()
    return commands


def refuse_stale(state: State, corpora: Sequence[Corpus], but: Sequence[str] = ()) -> None:
    """Also refuses an unfinished corpus. `but` names the jobs whose results the caller can do without."""
    refuse_unfinished(state, corpora, before_scores="score" in but)
    for corpus in corpora:
        if commands := [f"`{text}`" for job, text in outdated_commands(state, corpus).items() if job not in but]:
            raise UserError(f"The findings about {corpus} are stale or unfinished. Run {' and '.join(commands)}.")


def stats_of(state: State, corpus: Corpus) -> dict[str, Any]:
    """The corpus's row of `corpus_stats`, without Spark. Empty if that is stale."""
    made = state.get("corpus_stats", corpus.key)
    return made.details if made and not made.stale else {}


def failed_checks(state: State, corpus: Corpus) -> int:
    made = state.get("failures", corpus.key)
    return made.details["failed"] if made else 0


def duplicates_found(state: State, corpus: Corpus) -> int:
    made = state.get("duplicates", corpus.key)
    return sum(made.details["kinds"].values()) if made else 0


def dropped_pairs(state: State, corpora: Sequence[Corpus]) -> int:
    return sum(failed_checks(state, corpus) + duplicates_found(state, corpus) for corpus in corpora)


def is_settled(state: State, corpus: Corpus) -> bool:
    has_verdicts = state.holds(_plan(state, "verdicts", corpus)) or bool(outdated_commands(state, corpus))
    return has_verdicts and state.holds(_plan(state, "corpus_stats", corpus))


def settle(lake: Lake, corpora: Sequence[Corpus]) -> None:
    """Brings both tables up to date. A corpus with stale findings gets sizes, and no verdicts."""
    corpora = [corpus for corpus in corpora if not is_settled(lake.state, corpus)]
    if not corpora:
        return
    from bitextlake.engine.session import fit_to

    fit_to(sum(corpus.pairs for corpus in corpora))
    decided = [corpus for corpus in corpora if not outdated_commands(lake.state, corpus)]
    changes = []
    if decided:
        pairs, failures, duplicates = (lake.read(table, keys_of(decided)) for table in ("pairs", *FINDINGS))
        rows = _verdicts(pairs, failures, duplicates, dropped_pairs(lake.state, decided))
        slices = [_plan(lake.state, "verdicts", corpus) for corpus in decided]
        changes.append(Change("verdicts", slices, lake.stage("verdicts", rows)))
    sizes = _sizes(lake, corpora)
    stats = [_stats(lake.state, corpus, sizes[corpus.key]) for corpus in corpora]
    files = lake.stage_rows("corpus_stats", [made.details for made in stats])
    lake.commit([*changes, Change("corpus_stats", stats, files)])


def _plan(state: State, table: str, corpus: Corpus) -> Slice:
    return state.plan(table, corpus.key, map(corpus.slice_in, ["pairs", "checks", *FINDINGS]), VERSION)


def _verdicts(pairs: "DataFrame", failures: "DataFrame", duplicates: "DataFrame", count: int) -> "DataFrame":
    from pyspark.sql import functions as F

    from bitextlake.engine.rows import join_side

    # Only pairs that pass the checks are deduplicated, so no pair is in both.
    dropped = failures.unionByName(
        duplicates.select(*PAIR_KEY, F.array(F.concat("kind", F.lit("_duplicate"))).alias("reasons"))
    )
    return pairs.join(join_side(dropped, count, VERDICT_BYTES), PAIR_KEY, "left").select(
        *PAIR_KEY, F.col("reasons").isNull().alias("kept"), F.coalesce("reasons", F.array()).alias("reasons")
    )


def _sizes(lake: Lake, corpora: Sequence[Corpus]) -> dict[Key, dict[str, int]]:
    """Distinct pairs and their tokens. They are counted again only if the pairs have changed."""
    from pyspark.sql import functions as F

    from bitextlake.corpus.numbering import Numbering

    sizes = {}
    for corpus in corpora:
        earlier, pairs = lake.state.get("corpus_stats", corpus.key), corpus.slice_in("pairs")
        if earlier and earlier.inputs[pairs] == lake.state.fingerprint_of(pairs):
            sizes[corpus.key] = {n: earlier.details[n] for n in ("distinct_pairs", "src_tokens", "tgt_tokens")}
    if missing := [corpus for corpus in corpora if corpus.key not in sizes]:
        tokens = ("src_tokens", "tgt_tokens")
        # Two numbers are far quicker to group by than the two hashes, and still have 128 bits.
        halves = [F.xxhash64(F.lit(half), "src_hash", "tgt_hash") for half in (0, 1)]
        counted = (
            Numbering(missing)
            .number(lake.read("pairs", keys_of(missing)))
            .groupBy("corpus_index", *halves)
            .agg(*(F.min_by(name, "pair_id").alias(name) for name in tokens))
            .groupBy("corpus_index")
            .agg(F.count("*").alias("distinct_pairs"), *(F.sum(name).alias(name) for name in tokens))
        )
        for row in (row.asDict() for row in counted.collect()):
            sizes[missing[row.pop("corpus_index")].key] = row
    return sizes


def _stats(state: State, corpus: Corpus, sizes: dict[str, int]) -> Slice:
    made = _plan(state, "corpus_stats", corpus)
    made.details = {"lang_pair": corpus.lang_pair, "corpus": corpus.name, **sizes}
    made.details |= {"read": corpus.lines, "rejected": corpus.rejected.total()}
    if not outdated_commands(state, corpus):
        failed, duplicates = failed_checks(state, corpus), duplicates_found(state, corpus)
        made.details |= {"failed_checks": failed, "duplicates": duplicates, "kept": corpus.pairs - failed - duplicates}
    return made
