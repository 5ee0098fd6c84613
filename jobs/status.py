"""`bitextlake status`"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import Scope

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.corpora import Corpus
    from bitextlake.lake.state import State

_COUNTS = ("failed_checks", "duplicates", "kept")


class Status(Scope, Job):
    """Show what the lake holds, and what is stale. On a local lake, Spark is not started."""

    name = "status"

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.display import printable, table
        from bitextlake.lake.corpora import Corpus, select_corpora
        from bitextlake.lake.verdicts import FINDINGS, stats_of

        runner.settle()  # An earlier step of a pipeline may have changed the verdicts.
        state = runner.lake.state
        testsets = [Corpus.of(made) for made in state.of_table("testsets") if self.lang_pair in (None, made.key[0])]
        only_tests = testsets and not any(
            made.key[0] in {t.lang_pair for t in testsets} or not self.langs for made in state.of_table("pairs")
        )
        corpora = [] if only_tests else select_corpora(runner.lake, self.lang_pair, self.corpus)
        rows = [
            [*corpus.key, len(corpus.sources), corpus.lines, corpus.rejected.total()]
            + [stats_of(state, corpus).get(count) for count in _COUNTS]
            + [_freshness(state, findings, corpus.key) for findings in FINDINGS]
            + [_freshness(state, "overlap", (corpus.lang_pair,))]
            for corpus in corpora
        ]
        headers = ["languages", "corpus", "inputs", "read", "rejected", "failed", "duplicates", "kept"]
        parts = [f"{runner.lake.root} (format {state.format})", table([*headers, *FINDINGS.values(), "overlap"], rows)]
        if testsets:
            parts.append(table(["languages", "test set", "lines"], [[*test.key, test.lines] for test in testsets]))
        exports = [
            [made.key[0], made.details["out"], made.details["counts"]["pairs"], _freshness(state, made.table, made.key)]
            for made in state.of_table("exclusions")
            if any(corpus.slice_in("verdicts") in made.inputs for corpus in corpora)
        ]
        if exports:
            parts.append(table(["languages", "export", "pairs", "state"], exports))
        if advice := list(dict.fromkeys(_advice(state, corpora))):
            parts.append("\n".join(map(printable, advice)))
        return Outcome("\n\n".join(parts))


def _freshness(state: "State", table: str, key: tuple[str, ...]) -> str:
    made = state.get(table, key)
    return "not run" if not made else "stale" if made.stale else "current"


def _advice(state: "State", corpora: Sequence["Corpus"]) -> Iterator[str]:
    from bitextlake.lake.corpora import changed_inputs
    from bitextlake.lake.verdicts import is_settled, outdated_commands

    for corpus in corpora:
        for file in changed_inputs(corpus):
            yield f"Stale: {file.path} has changed since it was read into {corpus}. Ingest it again."
        for job in outdated_commands(state, corpus):
            yield f"Stale: run `bitextlake {job} {corpus.flags}`."
        if not is_settled(state, corpus):
            yield f"Stale: a run on {corpus} did not finish. Run it again."
        if _freshness(state, "overlap", (corpus.lang_pair,)) == "stale":
            yield f"Stale: run `bitextlake overlap --langs {corpus.lang_pair}`."


if __name__ == "__main__":
    Status.main()
