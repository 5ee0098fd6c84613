"""The step that stores scores which exist already: in the corpus's own columns, or in a file of another tool."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.keys import Key, ScoresKey
from bitextlake.base.languages import Direction
from bitextlake.base.options import Options, PathText
from bitextlake.base.schema import PAIR_KEY
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.files.finding import InputFile, named_file
from bitextlake.corpus.repairs import has_repairs, in_every_form
from bitextlake.corpus.tables import PAIRS, SCORES, ScoreFacts
from bitextlake.curation.carry_over import TEXT_DIGESTS, text_digests
from bitextlake.curation.ingest.inputs import find_inputs, say_layouts
from bitextlake.curation.ingest.options import ColumnName, InputOptions
from bitextlake.curation.ingest.plan import Reading
from bitextlake.curation.ingest.rows import pair_rows
from bitextlake.curation.ingest.spool import SPOOL_DDL, for_each_block, spool
from bitextlake.engine.batches import map_partitions
from bitextlake.fixes.custom import ALL
from bitextlake.formats.field_reader import say_layout
from bitextlake.formats.plain import numbered_lines
from bitextlake.formats.reader import Faults
from bitextlake.formats.scores import MISSING, NUMBER, parse_scores, plain_digits
from bitextlake.lake import Inputs, LakeView, Output, Step, Target
from bitextlake.lake.scratch import Scratch, read_folder
from bitextlake.scoring.rows import basis_of
from bitextlake.text.buffers import mask

VERSION = 1

_BY_LINE = pa.schema({"pair_id": pa.int64(), "score": pa.float64()})


class ImportOptions(Options):
    file: PathText | None = Field(None, description="Import scores: one for each input line, or pairs with a score.")
    src_col: ColumnName | None = Field(None, description="The source column of --file: its name, or its number from 1.")
    tgt_col: ColumnName | None = Field(None, description="Its target column.")
    score_col: ColumnName | None = Field(
        None, description="Its score column. Without --file, a column of the corpus's own."
    )


class ImportScores(Step[ScoresKey, ScoreFacts]):
    """Without a file or a column, they are the publisher's."""

    def __init__(
        self, corpora: Sequence[Corpus], options: ImportOptions, langs: Direction | None, name: str, flags: str
    ) -> None:
        if options.file and len(corpora) > 1:
            raise UserError("--file holds the scores of one corpus. Name it with --langs and --corpus.")
        self._corpora = {ScoresKey(*corpus.key, name): corpus for corpus in corpora}
        self._options, self._langs, self._name, self._flags = options, langs, name, flags
        self._file = named_file(options.file, None) if options.file else None
        self.added: Counter[Key] = Counter()

    def plan(self, lake: LakeView) -> list[Target[ScoresKey, ScoreFacts]]:
        options, file, targets = self._options, self._file and (self._file.digest, str(self._langs)), []
        identity = (VERSION, file, options.src_col, options.tgt_col, options.score_col)
        for key, corpus in self._corpora.items():
            pairs = PAIRS.at(corpus.key)
            basis = basis_of(identity, lake.fingerprint_of(pairs))
            targets.append(Target(SCORES, key, [pairs], rows=corpus.pairs, fingerprint=basis))
        return targets

    def compute(self, due: list[Target[ScoresKey, ScoreFacts]], inputs: Inputs) -> Iterator[Output]:
        corpora, column = [self._corpora[target.key] for target in due], self._options.score_col
        scores = self._scores(inputs.read(PAIRS, keys_of(corpora)), corpora[0], inputs.scratch)
        scores = scores.where(F.abs("score") < float("inf"))
        rows = inputs.store(SCORES, scores.withColumn("scorer", F.lit(self._name)))
        self.added = rows.counts()
        source = self._file.name if self._file else f"column {column}" if column else "the publisher"
        output = Output().add_rows(rows)
        for target in due:
            if count := self.added[target.key]:
                output.add(target, ScoreFacts(flags=self._flags, by=source, pairs=count, basis=str(target.fingerprint)))
        yield output
        if lacking := [self._corpora[target.key] for target in due if not self.added[target.key]]:
            hint = "Are --langs and the columns right?" if self._file or column else "Ingest it with --score-col."
            raise UserError(f"No pair of {lacking[0]} has a score from {source}. {hint}")

    def _scores(self, pairs: DataFrame, corpus: Corpus, scratch: Scratch) -> DataFrame:
        if not self._file:
            column = self._options.score_col
            cell = F.replace(F.try_element_at("meta", F.lit(column or "")), F.lit(","), F.lit("."))
            return pairs.withColumn("score", cell.try_cast("double") if column else F.col("publisher_score"))
        if has_one_column(self._file):
            return scores_by_line(self._file, corpus, pairs, scratch)
        settings = corpus.sources[0].settings
        options = self._options.model_dump(include={"src_col", "tgt_col", "score_col"})
        options |= {"files": self._options.file, "langs": self._langs or settings.langs, "profile": settings.profile}
        return scores_by_text(InputOptions(**options, no_fix=[ALL]), corpus, pairs, scratch)


def has_one_column(file: InputFile) -> bool:
    head = list(filter(None, map(str.strip, file.head()[:4096].decode("utf-8-sig", "replace").split("\n"))))[:20]
    scores = [cell for cell in map(plain_digits, head) if re.match(NUMBER, cell) or re.match(MISSING, cell)]
    return 2 * len(scores) > len(head)


def scores_by_line(file: InputFile, corpus: Corpus, pairs: DataFrame, scratch: Scratch) -> DataFrame:
    """The file has a line for each line of the corpus's inputs, also for a header or a reject."""
    say_layout(file.name, f"a score for each line that {corpus} was read from")
    folder, count, last = scratch.folder(), 0, 0
    with (folder / "scores.parquet").create() as sink, pq.ParquetWriter(sink, _BY_LINE) as writer:
        for number, cells in numbered_lines(file):
            faults = Faults(len(cells))
            scores = parse_scores(cells, faults)
            if bad := [at for at in np.flatnonzero(~faults.usable)[:2] if number + at > 1]:
                raise UserError(f"{file.name}:{number + bad[0]} is not a number.")
            writer.write_table(pa.table([corpus.ids_at(np.arange(len(cells)) + count), scores], schema=_BY_LINE))
            last = max([last, *(np.flatnonzero(mask(scores.is_valid()))[-1:] + number)])
            count += len(cells)
    if not last <= corpus.lines <= count:  # Blank lines at the end do no harm.
        raise UserError(
            f"{file.name} has {count:,} lines, but {corpus} was read from {corpus.lines:,}. If the scores are for an "
            "export, paste them beside its two columns, and they are matched by text."
        )
    return read_folder(folder, "pair_id BIGINT, score DOUBLE").join(pairs.select(PAIR_KEY), "pair_id", "inner")


def scores_by_text(options: InputOptions, corpus: Corpus, pairs: DataFrame, scratch: Scratch) -> DataFrame:
    """The file may have a pair as it was read or as it was repaired. One that it has twice gets the higher score."""
    sources = find_inputs(options).sources
    say_layouts(sources)
    readings = [Reading(corpus.key, at, [file.name for file in found.files], found) for at, found in enumerate(sources)]
    folder = scratch.folder()
    spool(readings, folder)
    read = for_each_block(readings, pair_rows)
    rows = map_partitions(read_folder(folder, SPOOL_DDL), read, "src STRING, tgt STRING, publisher_score DOUBLE")
    digests = text_digests()
    best = rows.groupBy(*digests).agg(F.max("publisher_score").alias("score"))
    scored = in_every_form(pairs, [corpus]).select(*PAIR_KEY, *digests).join(best, TEXT_DIGESTS, "inner")
    return scored.groupBy(*PAIR_KEY).agg(F.max("score").alias("score")) if has_repairs([corpus]) else scored
