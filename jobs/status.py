"""`bitextlake status`"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.options import Scope

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.corpus.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import SliceRecord, State


class Status(Scope, Job):
    """Show what the lake holds, and what is stale. On a local lake, Spark is not started."""

    name = "status"
    admits_damage = True

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.display import printable, table
        from bitextlake.corpus.corpora import Corpus, all_corpora, all_testsets, require_lake, select_corpora
        from bitextlake.corpus.scores import scores_of
        from bitextlake.translation.systems import is_outdated

        lake = runner.store
        require_lake(lake)
        runner.settle()  # An earlier step of a pipeline may have changed the verdicts.
        damage = runner.find_damage()
        testsets = all_testsets(lake, self.lang_pair)
        corpora = [corpus for corpus in all_corpora(lake) if self.lang_pair in (None, corpus.lang_pair)]
        is_held = any(made.key[0] == self.lang_pair for made in lake.state.slices.values())
        if self.corpus or (self.langs and not is_held):
            corpora = select_corpora(lake, self.lang_pair, self.corpus)
        exports = [
            [made.key[0], made.details["out"], made.details["counts"]["pairs"], _export_state(made)]
            for made in lake.state.of_table("exclusions")
            if any(corpus.slice_in("verdicts") in made.inputs for corpus in corpora)
        ]
        scores = [
            [*made.key, None if made.stale else made.details["pairs"], _freshness(made), made.details["by"]]
            for corpus in corpora
            for made in scores_of(lake.state, corpus).values()
        ]
        lexicons = [
            [*made.key, made.details["label"], made.details["entries"], _origin(lake.state, made)]
            for made in sorted(lake.state.of_table("lexicons"), key=lambda made: (made.key[0], int(made.key[1])))
            if self.lang_pair in (None, made.key[0])
        ]
        scope = self.langs and (self.lang_pair, self.langs.source, self.langs.target)
        trained, translated, drawn, read, sampled = (
            [made for made in lake.state.of_table(name) if not scope or made.key[0] in scope]
            for name in ("systems", "translations", "candidates", "monolingual", "audit_items")
        )
        audits = [
            [
                *made.key,
                made.details["items"],
                sum(each.details["labels"] for each in lake.state.of_table("labels") if each.key[:2] == made.key),
                _freshness(lake.state.get("audit_results", made.key)),
            ]
            for made in sampled
        ]
        pools = [[*made.key, Corpus.of(made).lines] for made in read]
        built = [
            [
                *made.key[:0:-1],
                made.details["size"],
                "imported" if lake.state.get("testsets", made.key[:2]) else "awaited",
            ]
            for made in drawn
        ]
        systems = [
            [
                *made.key[:0:-1],
                made.details.get("preset") or made.details["kind"],
                *(made.details[name] for name in ("pairs", "dev_bleu")),
                ", ".join(made.details["corpora"]) + " (changed since)" * is_outdated(lake.state, made),
            ]
            for made in trained
        ]
        evaluations = [[made.key[2], made.key[1], made.key[3], _freshness(made)] for made in translated]
        parts = [
            f"{lake.root} (format {lake.state.format})",
            _corpora_table(lake.state, corpora) if corpora else "It holds no corpus.",
            testsets and table(["languages", "test set", "lines"], [[*test.key, test.lines] for test in testsets]),
            scores and table(["languages", "corpus", "scorer", "scored", "state", "by"], scores),
            lexicons and table(["languages", "lexicon", "label", "translations", "from"], lexicons),
            pools and table(["language", "pool", "sentences"], pools),
            built and table(["direction", "built set", "sentences", "translations"], built),
            audits and table(["languages", "audit", "items", "labels stored", "results"], audits),
            systems and table(["direction", "system", "kind", "pairs", "dev BLEU", "from"], systems),
            evaluations and table(["direction", "test set", "system", "state"], evaluations),
            exports and table(["languages", "export", "pairs", "state"], exports),
            "\n".join(printable(f"Damaged: {text}") for text in damage.values()),
            "\n".join(map(printable, dict.fromkeys(_advice(lake.state, corpora, testsets)))),
            "\n".join(map(printable, _unscreened(lake, trained))),
        ]
        return Outcome("\n\n".join(str(part) for part in parts if part))


def _corpora_table(state: "State", corpora: Sequence["Corpus"]) -> str:
    from bitextlake.base.display import table
    from bitextlake.corpus.unfinished import owed_steps
    from bitextlake.corpus.verdicts import FINDINGS, outdated_commands, stats_of

    rows, damaged = [], {key for name, key in state.damaged_slices() if name != "testsets"}
    for corpus in corpora:
        outdated, owed = outdated_commands(state, corpus), {step.result for step in owed_steps(state, corpus)}
        stats = {} if outdated else dict(stats_of(state, corpus) or {})
        counts = [stats.get(count) for count in ("failed_checks", "duplicates", "kept")]
        jobs = []
        for job, name in ((job, found.name) for job, found in FINDINGS.items()):
            freshness = "stale" if job in outdated else _freshness(state.get(name, corpus.key))
            jobs.append("unfinished" if corpus.slice_in(name) in owed else freshness)
        overlap = _freshness(state.get("overlap", (corpus.lang_pair,)))
        if corpus.key in damaged:
            jobs = ["damaged"] * len(jobs)
        rows.append([*corpus.key, len(corpus.sources), corpus.lines, corpus.rejected.total(), *counts, *jobs, overlap])
    counted = ["inputs", "read", "rejected", "failed", "duplicates", "kept"]
    return table(["languages", "corpus", *counted, *FINDINGS, "overlap"], rows)


def _freshness(made: "SliceRecord | None") -> str:
    return "not run" if not made else "stale" if made.stale else "current"


def _origin(state: "State", lexicon: "SliceRecord") -> str:
    origins = ["imported files"] * lexicon.details["imported"] + lexicon.details["corpora"]
    return ", ".join(origins) + " (changed since)" * any(
        state.fingerprint_of(name) != then for name, then in lexicon.made_from.items()
    )


def _export_state(made: "SliceRecord") -> str:
    from bitextlake.curation.export.destination import intact_files

    return _freshness(made) if len(intact_files(made)) == len(made.details["stamps"]) else "changed or gone"


def _unscreened(lake: "Lake", systems: Sequence["SliceRecord"]) -> Iterator[str]:
    from bitextlake.translation.systems import unscreened_tests
    from bitextlake.translation.tables import SYSTEMS

    for made in systems:
        if names := ", ".join(sorted({test.key[1] for test in unscreened_tests(lake, lake.one(SYSTEMS, made.key))})):
            yield f"Stale: {made.key[1]} ({made.key[2]}) may have learned from {names}. Train it again."


def _advice(state: "State", corpora: Sequence["Corpus"], testsets: Sequence["Corpus"]) -> Iterator[str]:
    from bitextlake.corpus.corpora import changed_inputs
    from bitextlake.corpus.scores import renewing_command, scores_of
    from bitextlake.corpus.unfinished import unfinished_message
    from bitextlake.corpus.verdicts import is_settled, outdated_commands
    from bitextlake.translation.experiments.staleness import stale_experiments

    for corpus in (*corpora, *testsets):
        for file in changed_inputs(corpus):
            yield f"Stale: {file.path} has changed since it was read into {corpus}. {corpus.made_by.title()} it again."
    yield from (f"Stale: {line}" for line in stale_experiments(state))
    for corpus in corpora:
        if corpus.is_trial:
            yield f"Trial: {corpus} was read with --limit. Ingest it again without."
        if message := unfinished_message(state, corpus):
            yield f"Unfinished: {message}"
            continue
        stale = [renewing_command(state, corpus, made) for made in scores_of(state, corpus).values() if made.stale]
        checks = outdated_commands(state, corpus)
        # Scores may be limited by the checks, and duplicates chosen by a score.
        for command in filter(None, [checks.get("check"), *stale, checks.get("dedup")]):
            yield f"Stale: run `{command}`."
        if not is_settled(state, corpus):
            yield f"Stale: a run on {corpus} did not finish. Run it again."
        if _freshness(state.get("overlap", (corpus.lang_pair,))) == "stale":
            yield f"Stale: run `bitextlake overlap --langs {corpus.lang_pair}`."


if __name__ == "__main__":
    submit(Status)
