"""Carries out an export, and records it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import NothingToWriteError
from bitextlake.base.progress import note, working
from bitextlake.corpus.choosing.by_score import ScoreSelection
from bitextlake.corpus.choosing.exclusions import Exclusions
from bitextlake.corpus.choosing.options import ExportOptions
from bitextlake.corpus.choosing.pairs import kept_pairs, write_in_output_order
from bitextlake.corpus.corpora import Corpus
from bitextlake.corpus.files.guard import record_outputs
from bitextlake.corpus.verdicts import kept_count
from bitextlake.curation.export.destination import Destination
from bitextlake.curation.export.in_place import chosen_rows, files_in_order
from bitextlake.engine.session import size_session
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Change, Lake
from bitextlake.lake.scratch import Scratch, scratch_space
from bitextlake.lake.state import DataFile, SliceRecord
from bitextlake.methods.sampling import sample


class ExportRun:
    """`made` is the export's slice of `exclusions`, whose details describe the files."""

    def __init__(self, lake: Lake, corpora: Sequence[Corpus], options: ExportOptions, made: SliceRecord) -> None:
        self._by_score = ScoreSelection(lake, corpora, options)
        self._lake, self._corpora, self._options, self._made = lake, corpora, options, made
        self._exclusions: list[DataFile] = []
        self._excluded: Counter[str] = Counter()
        self._written: Counter[int] = Counter()
        self._counts = {"test_matches": 0, "split_matches": 0, "other_corpus": 0}

    def write(self, destination: Destination) -> None:
        options = self._options
        size_session(sum(corpus.pairs for corpus in self._corpora))
        with scratch_space(self._lake) as scratch, users_sql("--where failed" if options.where else None):
            pairs = kept_pairs(self._lake, self._corpora, options.where)
            pairs, self._counts["unscored"] = self._by_score.within_thresholds(self._lake, pairs)
            for split, rows in self._splits(pairs, scratch).items():
                size = options.sample if split == "train" else None
                rows = self._by_score.best(rows, scratch.checkpoint) if split == "train" else rows
                batches, total = self._in_order(rows, size, split == "train", scratch)
                if not total:
                    raise NothingToWriteError(f"{self._why_nothing()}, so nothing was written.")
                if size and total < size:
                    note(f"There are only {total:,} pairs, fewer than --sample asks for. All are written.")
                with working("writing", lambda: f"{self._written.total():,} pairs"):
                    destination.write(split, map(self._counted, batches), total)
                self._counts[split] = total

        def publish() -> None:
            destination.publish()
            counts = self._counts | {"pairs": self._written.total()}
            self._made.details = {"out": destination.name, "stamps": destination.stamps(), "counts": counts}

        destination.check(self._lake)  # A long export leaves time for a file to appear under one of its names.
        if not self._lake.is_writable:
            publish()
            note("The lake is read-only, so it has no record of this export.")
            return
        record = self._lake.stage_rows("exports", self._record(destination))
        record_outputs(self._lake, destination.checksums)
        self._lake.commit(
            [Change("exclusions", [self._made], self._exclusions), Change("exports", [], record)], publish
        )
        if any(map(self._is_replaced, self._lake.state.of_table("exclusions"))):
            self._lake.remove(self._is_replaced)

    def _is_replaced(self, other: SliceRecord) -> bool:
        """An export is known by its path, so one from before the lake was moved has another key."""
        made = self._made
        is_alike = (other.table, other.key[0]) == (made.table, made.key[0]) and other.key != made.key
        return is_alike and other.details["out"] == made.details["out"]

    def _in_order(
        self, rows: DataFrame, size: int | None, is_train: bool, scratch: Scratch
    ) -> tuple[Iterator[pa.RecordBatch], int]:
        """The rows' texts in the direction that was asked for, and their number."""
        options = self._options
        sides = ["tgt", "src"] if options.langs.flipped else ["src", "tgt"]
        rows = sample(rows, size, options.seed) if size else rows
        # The driver must not read a whole corpus for a few of its pairs.
        takes_most = is_train and not (size or options.shuffle or options.where or self._by_score.corpora)
        if files := takes_most and files_in_order(self._lake, self._corpora):
            ids, total = write_in_output_order(rows, ["id"], self._corpora, options, scratch)
            return chosen_rows(files, ids, sides), total
        columns = ["src", "tgt", "corpus_index", *["score"] * options.writes_scores]
        turned = rows.withColumns({"src": F.col(sides[0]), "tgt": F.col(sides[1])})
        return write_in_output_order(turned, columns, self._corpora, options, scratch)

    def _counted(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for found in batch["corpus_index"].value_counts().to_pylist():
            self._written[found["values"]] += found["counts"]
        return batch

    def _splits(self, pairs: DataFrame, scratch: Scratch) -> Mapping[str, DataFrame]:
        """The pairs of each split. Those that are in none are staged as exclusions."""
        exclusions = Exclusions(self._lake, pairs, self._corpora, scratch.checkpoint)
        exclusions.leave_out_test_matches()
        # Which copy of a shared pair stays depends on the order of the corpora, and the draw must not.
        held_out = exclusions.hold_out(self._options.held_out, self._options.seed)
        if self._options.cross_dedup:
            exclusions.leave_out_shared()
        for kind, (rows, count) in exclusions.found.items():
            self._counts[kind] = count
            if count and self._lake.is_writable:
                self._exclusions += self._lake.stage(
                    "exclusions", rows.withColumn("export_id", F.lit(self._made.key[1]))
                )
                self._excluded.update(dict(map(tuple, rows.groupBy("corpus").count().collect())))
        return {"train": exclusions.pairs, **held_out}

    def _why_nothing(self) -> str:
        if self._options.held_out:
            return "The held-out splits take or match every pair"
        if self._counts["test_matches"]:
            return "Every pair matches a test set"
        if self._by_score.corpora:
            return f"No kept pair has a {self._by_score.scorer} score that meets the options"
        return "No kept pair meets --where" if self._options.where else "No pair is kept"

    def _record(self, destination: Destination) -> list[dict[str, object]]:
        shared = {
            "export_id": self._made.key[1],
            "exported_at": datetime.now(UTC),
            "out": destination.name,
            "direction": str(self._options.langs),
            "options": self._options.model_dump_json(),
            "sha256": destination.checksums,
        }
        return [
            {
                "lang_pair": corpus.lang_pair,
                "corpus": corpus.name,
                "fingerprint": self._made.inputs[corpus.slice_in("verdicts")],
                "kept": kept_count(self._lake, corpus),
                "excluded": self._excluded[corpus.name],
                "pairs": self._written[index],
                **shared,
            }
            for index, corpus in enumerate(self._corpora)
        ]
