"""`bitextlake status`"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bitextlake.frame.job import Job, Outcome
from bitextlake.frame.options import Scope

if TYPE_CHECKING:
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.corpora import Corpus
    from bitextlake.lake.state import Slice, State


class Status(Scope, Job):
    """Show what the lake holds, and what is stale. On a local lake, Spark is not started."""

    name = "status"

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.display import printable, table
        from bitextlake.lake.corpora import all_corpora, all_testsets, require_lake, select_corpora

        lake = runner.lake
        require_lake(lake)
        runner.settle()  # An earlier step of a pipeline may have changed the verdicts.
        testsets = all_testsets(lake, self.lang_pair)
        corpora = [corpus for corpus in all_corpora(lake) if self.lang_pair in (None, corpus.lang_pair)]
        if self.corpus or (self.langs and not testsets):
            corpora = select_corpora(lake, self.lang_pair, self.corpus)
        exports = [
            [made.key[0], made.details["out"], made.details["counts"]["pairs"], _export_state(made)]
            for made in lake.state.of_table("exclusions")
            if any(corpus.slice_in("verdicts") in made.inputs for corpus in corpora)
        ]
        parts = [
            f"{lake.root} (format {lake.state.format})",
            _corpora_table(lake.state, corpora) if corpora else "It holds no corpus.",
            testsets and table(["languages", "test set", "lines"], [[*test.key, test.lines] for test in testsets]),
            exports and table(["languages", "export", "pairs", "state"], exports),
            "\n".join(map(printable, dict.fromkeys(_advice(lake.state, corpora, testsets)))),
        ]
        return Outcome("\n\n".join(str(part) for part in parts if part))


def _corpora_table(state: "State", corpora: Sequence["Corpus"]) -> str:
    from bitextlake.display import table
    from bitextlake.lake.verdicts import FINDINGS, outdated_commands, stats_of

    rows = []
    for corpus in corpora:
        counts = [stats_of(state, corpus).get(count) for count in ("failed_checks", "duplicates", "kept")]
        outdated = outdated_commands(state, corpus)
        jobs = [
            "stale" if job in outdated else _freshness(state.get(name, corpus.key)) for name, job in FINDINGS.items()
        ]
        overlap = _freshness(state.get("overlap", (corpus.lang_pair,)))
        rows.append([*corpus.key, len(corpus.sources), corpus.lines, corpus.rejected.total(), *counts, *jobs, overlap])
    counted = ["inputs", "read", "rejected", "failed", "duplicates", "kept"]
    return table(["languages", "corpus", *counted, *FINDINGS.values(), "overlap"], rows)


def _freshness(made: "Slice | None") -> str:
    return "not run" if not made else "stale" if made.stale else "current"


def _export_state(made: "Slice") -> str:
    from bitextlake.export.destination import intact_files

    return _freshness(made) if len(intact_files(made)) == len(made.details["stamps"]) else "changed or gone"


def _advice(state: "State", corpora: Sequence["Corpus"], testsets: Sequence["Corpus"]) -> Iterator[str]:
    from bitextlake.lake.corpora import changed_inputs
    from bitextlake.lake.verdicts import is_settled, outdated_commands

    for corpus in (*corpora, *testsets):
        for file in changed_inputs(corpus):
            yield f"Stale: {file.path} has changed since it was read into {corpus}. Ingest it again."
    for corpus in corpora:
        if corpus.is_trial:
            yield f"Trial: {corpus} was read with --limit. Ingest it again without."
        for command in outdated_commands(state, corpus).values():
            yield f"Stale: run `{command}`."
        if not is_settled(state, corpus):
            yield f"Stale: a run on {corpus} did not finish. Run it again."
        if _freshness(state.get("overlap", (corpus.lang_pair,))) == "stale":
            yield f"Stale: run `bitextlake overlap --langs {corpus.lang_pair}`."


if __name__ == "__main__":
    Status.main()
