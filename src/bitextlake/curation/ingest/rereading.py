"""Compares the pairs of a source that is read again with those that the lake holds, whatever its format."""

from collections import defaultdict
from collections.abc import Sequence

from bitextlake.base.ids import LINE_BITS
from bitextlake.base.keys import Key
from bitextlake.corpus.tables import Source
from bitextlake.curation.ingest.plan import Reading
from bitextlake.lake.lake import Lake
from bitextlake.lake.state import DataFile


def sources_losing_pairs(lake: Lake, readings: Sequence[Reading], staged: Sequence[DataFile]) -> dict[Key, list[int]]:
    """For each corpus, the ordinals of the sources that must keep their pairs, and have one that `staged` lacks."""
    return _losing_rows(lake, [reading for reading in readings if reading.must_keep_pairs], staged, ["src", "tgt"])


def confirmed(
    lake: Lake, readings: Sequence[Reading], sources: Sequence[Source], staged: Sequence[DataFile]
) -> list[Source]:
    """The sources as they are to be recorded.

    One that new readers have read just as the old ones did keeps what its fingerprint is made of, so its
    measurements and scores stay.
    """
    outdated = [reading for reading in readings if reading.outdated]
    differing = _losing_rows(lake, outdated, staged, ["pair_id", "src", "tgt", "publisher_score"])
    recorded = []
    for reading, new in zip(readings, sources, strict=True):
        old = reading.outdated
        if old and _counts(old) == _counts(new) and reading.ordinal not in differing.get(reading.key, ()):
            both = zip(new.files, old.files, strict=True)
            files = [now.model_copy(update={"digest": then.digest}) for now, then in both]
            kept = {"files": files, "settings": old.settings, "confirmed_settings": new.settings}
            recorded.append(new.model_copy(update=kept))
        else:
            recorded.append(new)
    return recorded


def _counts(source: Source) -> tuple[int, int]:
    return source.lines, sum(source.rejected.values())


def _losing_rows(
    lake: Lake, readings: Sequence[Reading], staged: Sequence[DataFile], columns: Sequence[str]
) -> dict[Key, list[int]]:
    """For each corpus, the ordinals of those readings whose source has a row that, in `columns`, `staged` lacks."""
    from pyspark.sql import functions as F

    compared = {(*reading.key, reading.ordinal) for reading in readings}
    if not compared:
        return {}
    place, ordinal = ["lang_pair", "corpus", "ordinal"], F.shiftright("pair_id", LINE_BITS)
    content = F.xxhash64(*(F.col(name).cast("string") for name in columns))
    old, new = (
        rows.where(ordinal.isin(sorted({reading.ordinal for reading in readings}))).select(
            "lang_pair", "corpus", ordinal.alias("ordinal"), content.alias("content")
        )
        for rows in (lake.read("pairs", {reading.key for reading in readings}), lake.table("pairs").read(staged))
    )
    losing: dict[Key, list[int]] = defaultdict(list)
    for row in old.join(new, [*place, "content"], "anti").select(*place).distinct().collect():
        if tuple(row) in compared:
            losing[row.lang_pair, row.corpus].append(row.ordinal)
    return losing
