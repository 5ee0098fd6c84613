"""`bitextlake export`"""

from typing import TYPE_CHECKING

from bitextlake.app.cli import submit
from bitextlake.app.job import Job, Outcome
from bitextlake.base.progress import note
from bitextlake.corpus.choosing.options import ExportOptions
from bitextlake.methods.dedup import options as dedup

if TYPE_CHECKING:
    from bitextlake.app.runner import Runner
    from bitextlake.lake.lake import Lake

VERSION = 3


class Export(ExportOptions, Job):
    """Write the kept pairs to training files.

    Pairs come in input order, corpus by corpus. The steps are --where, score thresholds,
    leaving out matches of test sets, the splits, leaving out duplicates between corpora, --top,
    --sample and --shuffle. With --dev or --test, put {split} in --out.
    """

    name = "export"
    reads = ("pairs", "checks", "verdicts", "scores", "testsets")
    writes = ("exports", "exclusions")

    def preflight(self, lake: "Lake") -> None:
        from bitextlake.curation.export.destination import Destination

        Destination(self).check(lake)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.base.fingerprints import fingerprint
        from bitextlake.corpus.choosing.by_score import ScoreSelection
        from bitextlake.corpus.choosing.registered import RegisteredTests
        from bitextlake.corpus.conditions import Condition
        from bitextlake.corpus.corpora import refuse_changed_inputs, select_corpora
        from bitextlake.corpus.verdicts import refuse_stale
        from bitextlake.curation.export.destination import Destination
        from bitextlake.curation.export.writing import ExportRun

        lake, destination, lang_pair = runner.store, Destination(self), self.langs.lang_pair
        corpora = select_corpora(lake, lang_pair, self.corpus)
        tests = RegisteredTests(lake, lang_pair)
        destination.check(lake)
        refuse_changed_inputs(corpora)
        tests.refuse_changed()
        refuse_stale(lake.state, corpora)
        runner.settle(corpora)
        for corpus in corpora:
            if corpus.is_trial:
                note(f"{corpus} was read with --limit, so it holds only the first lines of its input.")
            if not lake.state.get("failures", corpus.key) and corpus.made_by == "ingest":
                note(f"{corpus} was never checked, so no rule has dropped any of its pairs.")

        key = (lang_pair, fingerprint(destination.name)[:12])
        settings = self.model_dump(mode="json", exclude={"lake", "out", "corpus"})
        inputs = [*(corpus.slice_in("verdicts") for corpus in corpora), *tests.inputs]
        inputs += [] if self.corpus else [f"pairs/{lang_pair}/"]
        by_score = ScoreSelection(lake, corpora, self)
        inputs += [*Condition(lake, corpora, self.where).inputs, *by_score.inputs]
        made = lake.state.plan("exclusions", key, inputs, VERSION, dedup.VERSION, tests.fingerprint, settings, inputs)
        skipped = lake.state.holds(made) and lake.state.slices[made.name].details["stamps"] == destination.stamps()
        if not skipped:
            try:
                ExportRun(lake, corpora, self, made).write(destination)
            finally:
                destination.discard()

        counts = (lake.state.slices[made.name] if skipped else made).details["counts"]
        lines = [f"{counts['pairs']:,} pairs are in {', '.join(map(str, destination.targets))}."]
        if self.held_out:
            lines.append(
                "Splits: " + ", ".join(f"{split} {counts[split]:,}" for split in ("train", *self.held_out)) + "."
            )
        if counts["unscored"]:
            lines.append(f"Left out for having no {by_score.scorer} score: {counts['unscored']:,}.")
        if tests.slices:
            lines.append(f"Left out for matching a test set: {counts['test_matches']:,}.")
        if self.held_out:
            lines.append(f"Left out for matching a held-out pair: {counts['split_matches']:,}.")
        if len(corpora) > 1 and self.cross_dedup:
            lines.append(f"Left out as duplicates of an earlier corpus: {counts['other_corpus']:,}.")
        return Outcome("\n".join(lines), counts, skipped)


if __name__ == "__main__":
    submit(Export)
