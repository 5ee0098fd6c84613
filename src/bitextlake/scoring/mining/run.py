"""Carries out the steps of mining, and commits the corpus with its scores."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.base.errors import UserError
from bitextlake.base.languages import Direction
from bitextlake.base.progress import note, working
from bitextlake.engine.ddl import arrow_schema
from bitextlake.engine.session import size_session
from bitextlake.engine.users_sql import users_sql
from bitextlake.lake.lake import Lake
from bitextlake.lake.resume import resumable
from bitextlake.lake.scratch import Scratch, read_folder, scratch_space
from bitextlake.lake.state import SliceRecord
from bitextlake.methods.mining.candidates import BLOCK_SENTENCES, candidates
from bitextlake.methods.mining.margin import with_margin
from bitextlake.methods.mining.selection import select
from bitextlake.methods.mining.sentences import (
    ALIGNMENT_DDL,
    MAX_CHARACTERS,
    PIECE_DDL,
    aligned_documents,
    members,
    split_sentences,
)
from bitextlake.scoring.mining import rescoring
from bitextlake.scoring.mining.collections import Collections
from bitextlake.scoring.mining.corpus import commit_corpus
from bitextlake.scoring.mining.documents import pieces, say_document_layouts, spool_rows
from bitextlake.scoring.mining.options import MiningOptions
from bitextlake.scoring.scorers.labse import EncoderScorer
from bitextlake.scoring.scorers.lexacc import LexaccScorer
from bitextlake.text.lid.guess import looks_swapped

CHANCE = 0.1
"""About what LEXACC gives the best of a few unrelated sentences."""

_SENTENCE_BYTES = 30


class MiningRun:
    """From here on, `src` and side 0 are the first language as the lake stores it."""

    def __init__(self, lake: Lake, options: MiningOptions, found: Collections) -> None:
        self._lake, self._options, self._found = lake, options, found
        self._languages = options.langs.lang_pair.split("-")
        self._step = -1 if options.langs.flipped else 1

    def mine(self, made: SliceRecord, lexacc: LexaccScorer, encoder: EncoderScorer | None) -> None:
        lake, options = self._lake, self._options
        size_session(sum(file.size for file in self._found.files) // _SENTENCE_BYTES)
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_space(lake))
            stack.enter_context(users_sql("Mining failed"))
            with working("reading"):
                documents, alignment = self._read(scratch)
                sentences, total = scratch.checkpoint(split_sentences(documents, self._languages, options.one_per_line))
                size_session(total * options.wanted)
                searched, _ = scratch.checkpoint(members(sentences, alignment))
                sizes = self._sizes(sentences, searched)
            with working("searching"):
                lexacc.ship(lake)
                found = candidates(searched, sizes, alignment is not None, lexacc.shipped, options.wanted)
                found, compared = scratch.checkpoint(found)
            if encoder and compared:
                encoder.ship(lake)
                rounds = stack.enter_context(resumable(lake, made.name, made.details["search"]))
                found, _ = scratch.checkpoint(rescoring.rescored(found, searched, encoder, rounds, scratch.checkpoint))
            chance = rescoring.CHANCE if encoder else CHANCE
            found, count = scratch.checkpoint(with_margin(found, chance, options.min_score, scratch.checkpoint))
            if not count:
                raise UserError(
                    f"No pair has a margin of {options.min_score} or more, so no corpus was made. Are the documents "
                    f"in {' and '.join(self._languages[:: self._step])}, and does the lexicon fit them?"
                )
            size_session(count)
            made.details["mining"] = {"sentences": sizes, "candidates": compared}
            chosen = select(found, count, options.repeats, scratch.checkpoint)
            commit_corpus(lake, made, chosen, sentences, lexacc, encoder, options, scratch.checkpoint)

    def _read(self, scratch: Scratch) -> tuple[DataFrame, DataFrame | None]:
        def rows() -> Iterator[tuple[object, ...]]:
            numbers = count()
            for side, files in enumerate(self._found.sides[:: self._step]):
                for name, file in files.items():
                    yield from ((side, next(numbers), *piece) for piece in pieces(name, file, self._options))
                    if file.location.stat() != file.stat:
                        raise UserError(f"{file.name} changed while it was being read. Run again when it is complete.")

        say_document_layouts((file for files in self._found.sides for file in files.values()), self._options)
        spool_rows(rows(), arrow_schema(PIECE_DDL), folder := scratch.folder())
        documents = read_folder(folder, PIECE_DDL)
        if not self._found.alignment:
            return documents, None
        lines = ((number, *ids[:: self._step]) for number, *ids in self._found.aligned_ids())
        spool_rows(lines, arrow_schema(ALIGNMENT_DDL), folder := scratch.folder())
        alignment = read_folder(folder, ALIGNMENT_DDL)
        for unknown in (
            aligned_documents(alignment).join(documents, ["side", "doc"], "anti").orderBy("group", "side").take(1)
        ):
            raise UserError(
                f"{self._found.alignment.name}:{unknown.group} names {unknown.doc[:200]!r}, which is not among the "
                f"{self._languages[unknown.side]} documents. Its columns must be in the order of --langs."
            )
        return documents, alignment

    def _sizes(self, sentences: DataFrame, searched: DataFrame) -> list[int]:
        """How many sentences each side has. Refuses collections that cannot be mined as they were given."""
        groups = searched.groupBy("side", "group").count()
        found = {row[0]: row[1:] for row in groups.groupBy("side").agg(F.sum("count"), F.max("count")).collect()}
        for side, language in enumerate(self._languages):
            if side not in found:
                raise UserError(f"The {language} documents hold no sentence of up to {MAX_CHARACTERS:,} characters.")
            if self._found.alignment and found[side][1] > BLOCK_SENTENCES:
                raise UserError(
                    f"An aligned document has over {BLOCK_SENTENCES:,} sentences. Mine it without --alignment."
                )
        samples = [[row.text for row in searched.where(F.col("side") == at).orderBy("key").take(200)] for at in (0, 1)]
        if looks_swapped(samples[0], samples[1], Direction(self._languages[0], self._languages[1])):
            langs = self._options.langs
            raise UserError(f"The two collections look swapped. Give --langs {langs.target}-{langs.source}.")
        if too_long := sentences.where(F.length("text") > MAX_CHARACTERS).count():
            note(f"{too_long:,} sentences have over {MAX_CHARACTERS:,} characters, and are not mined.")
        return [found[0][0], found[1][0]]
