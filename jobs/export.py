"""`bitextlake export`"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from bitextlake.dedup import options as dedup
from bitextlake.errors import UserError
from bitextlake.export.options import ExportOptions
from bitextlake.frame.job import Job, Outcome
from bitextlake.progress import note, working

if TYPE_CHECKING:
    from bitextlake.export.destination import Destination
    from bitextlake.frame.runner import Runner
    from bitextlake.lake.corpora import Corpus
    from bitextlake.lake.lake import Lake
    from bitextlake.lake.state import Slice

VERSION = 1


class Export(ExportOptions, Job):
    """Write the kept pairs to training files.

    Pairs come in input order, corpus by corpus. The steps are --where, removing
    duplicates between corpora, --sample, and --shuffle.
    """

    name = "export"
    reads = ("pairs", "verdicts")
    writes = ("exports", "exclusions")

    def preflight(self, lake: "Lake") -> None:
        self._destination().check(lake)

    def run(self, runner: "Runner") -> Outcome:
        from bitextlake.lake.corpora import refuse_changed_inputs, select_corpora
        from bitextlake.lake.state import fingerprint
        from bitextlake.lake.verdicts import refuse_stale

        lake, destination = runner.lake, self._destination()
        corpora = select_corpora(lake, self.langs.lang_pair, self.corpus)
        destination.check(lake)
        refuse_changed_inputs(corpora)
        refuse_stale(lake.state, corpora)
        runner.settle(corpora)

        key = (self.langs.lang_pair, fingerprint(destination.name)[:12])
        settings = self.model_dump(mode="json", exclude={"lake", "out", "corpus"})
        inputs = [corpus.slice_in("verdicts") for corpus in corpora]
        made = lake.state.plan("exclusions", key, inputs, VERSION, dedup.VERSION, settings, inputs)
        skipped = lake.state.holds(made) and lake.state.slices[made.name].details["stamps"] == destination.stamps()
        if not skipped:
            try:
                self._export(lake, corpora, destination, made)
            finally:
                destination.discard()

        counts = lake.state.slices[made.name].details["counts"]
        summary = f"{counts['pairs']:,} pairs are in {' and '.join(map(str, destination.targets))}."
        if counts["other_corpus"]:
            summary += f" {counts['other_corpus']:,} were left out as duplicates of an earlier corpus."
        return Outcome(summary, counts, skipped)

    def _destination(self) -> "Destination":
        from bitextlake.export.destination import Destination

        return Destination(self.out, self.langs, self.shards)

    def _export(self, lake: "Lake", corpora: Sequence["Corpus"], destination: "Destination", made: "Slice") -> None:
        from pyspark.sql import functions as F

        from bitextlake.export.pairs import in_output_order, kept_pairs, shared_with_earlier, stream
        from bitextlake.lake.lake import Change
        from bitextlake.lake.query import users_sql
        from bitextlake.lake.schema import schemas
        from bitextlake.lake.scratch import scratch_space
        from bitextlake.lake.verdicts import stats_of
        from bitextlake.spark.rows import small_frame
        from bitextlake.spark.session import fit_shuffles

        fit_shuffles(sum(corpus.pairs for corpus in corpora))
        exclusions, excluded, written = [], Counter[str](), Counter[int]()
        with scratch_space(lake) as scratch, users_sql("--where failed" if self.where else None):
            pairs = kept_pairs(lake, corpora, self.where)
            if self.cross_dedup and len(corpora) > 1:
                left_out, _ = scratch.checkpoint(shared_with_earlier(pairs, corpora, _rule(lake, corpora), scratch))
                exclusions = lake.stage("exclusions", left_out.withColumn("export_id", F.lit(made.key[1])))
                excluded.update(dict(map(tuple, left_out.groupBy("corpus").count().collect())))
                pairs = pairs.join(left_out.select("id"), "id", "anti")
            folder, total = scratch.write(in_output_order(pairs, self))
            if not total:
                cause = "No kept pair meets --where" if self.where else "No pair is kept"
                raise UserError(f"{cause}, so nothing was written.")
            if self.sample and total < self.sample:
                note(f"There are only {total:,} pairs, fewer than --sample asks for. All are written.")
            with working("writing", lambda: f"{written.total():,} of {total:,} pairs"):
                destination.write(stream(folder, written), total)

        shared = {"export_id": made.key[1], "exported_at": datetime.now(UTC), "out": destination.name}
        shared |= {"direction": str(self.langs), "options": self.model_dump_json(), "sha256": destination.checksums}
        rows = [
            shared
            | {"lang_pair": corpus.lang_pair, "corpus": corpus.name, "kept": stats_of(lake.state, corpus)["kept"]}
            | {"fingerprint": made.inputs[corpus.slice_in("verdicts")]}
            | {"excluded": excluded[corpus.name], "pairs": written[index]}
            for index, corpus in enumerate(corpora)
        ]
        record = lake.stage("exports", small_frame(rows, schemas()["exports"].ddl))

        def publish() -> None:
            destination.publish()
            counts = {"pairs": total, "other_corpus": excluded.total()}
            made.details = {"out": destination.name, "stamps": destination.stamps(), "counts": counts}

        lake.commit([Change("exclusions", [made], exclusions), Change("exports", [], record)], publish)


def _rule(lake: "Lake", corpora: Sequence["Corpus"]) -> dedup.MatchOptions:
    """Between corpora, a duplicate is what it was in the first of them that was deduplicated."""
    found = (lake.state.get("duplicates", corpus.key) for corpus in corpora)
    return dedup.MatchOptions(**next((made.details["rule"] for made in found if made), {}))


if __name__ == "__main__":
    Export.main()
