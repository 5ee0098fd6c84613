"""Chooses the pairs of an export, and streams them in order."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bitextlake.corpus.choosing.options import ExportOptions
from bitextlake.corpus.conditions import Condition
from bitextlake.corpus.corpora import Corpus, keys_of
from bitextlake.corpus.numbering import Numbering
from bitextlake.corpus.score_rules import Reasons, has_only
from bitextlake.corpus.tables import VERDICTS
from bitextlake.corpus.verdicts import dropped_pairs
from bitextlake.engine.pieces import stream
from bitextlake.engine.rows import join_side
from bitextlake.engine.session import engine
from bitextlake.lake import LakeReader
from bitextlake.lake.scratch import Scratch
from bitextlake.methods.sampling import seeded_hash


def kept_pairs(
    lake: LakeReader, corpora: Sequence[Corpus], condition: str | None = None, despite: Reasons | None = None
) -> DataFrame:
    """The kept pairs that meet the condition, numbered in the order of the corpora.

    Pairs that have no reasons but those of `despite` count as kept.
    """
    numbering, pairs = Numbering(corpora), Condition(lake, corpora, condition).pairs(lake)
    dropped = lake.read(VERDICTS, keys_of(corpora)).where(~F.col("kept") & ~has_only(despite or {}))
    dropped = numbering.number(dropped).select("id")
    return numbering.number(pairs).join(join_side(dropped, dropped_pairs(lake, corpora)), "id", "anti")


def write_in_output_order(
    pairs: DataFrame, columns: Sequence[str], corpora: Sequence[Corpus], options: ExportOptions, scratch: Scratch
) -> tuple[Iterator[pa.RecordBatch], int]:
    """Those columns of the pairs, in input order or shuffled, and their number."""
    # A sort would read all the text once more, to learn a spread of the keys that is known here.
    parts, order = engine().partitions, "ticket" if options.shuffle else "id"
    if options.shuffle:
        pairs = pairs.withColumn(order, seeded_hash(options.seed, "shuffle"))
        pairs = pairs.withColumn("share", F.col(order) / 2.0**64 + 0.5)
    else:
        pairs = Numbering(corpora).with_share(pairs)
    part = F.least(F.floor(F.col("share") * parts), F.lit(parts - 1))
    pairs = pairs.select(*dict.fromkeys([*columns, order]), part.alias("part"))
    files, count = scratch.write_in_order(pairs, F.col("part"), parts, [order])
    return stream(files, columns), count
