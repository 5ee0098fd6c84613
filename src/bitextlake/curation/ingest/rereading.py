"""Compares the pairs of a source that is read again with those that the lake holds, whatever its format."""

from collections import defaultdict
from collections.abc import Sequence

from pyspark.sql import Column
from pyspark.sql import functions as F

from bitextlake.base.ids import LINE_BITS
from bitextlake.base.keys import CorpusKey
from bitextlake.corpus.repairs import SIDES
from bitextlake.corpus.tables import PAIRS, Source
from bitextlake.curation.ingest.plan import Reading
from bitextlake.lake import Inputs, Rows


def source_id(key: CorpusKey, ordinal: int) -> str:
    """Names a source among those of all corpora."""
    return f"{key.lang_pair}/{key.corpus}/{ordinal}"


def source_id_column() -> Column:
    """The same, for a row of `pairs` or `rejects`."""
    return F.concat_ws("/", "lang_pair", "corpus", F.shiftright("pair_id", LINE_BITS).cast("string")).alias("source")


def sources_losing_pairs(inputs: Inputs, readings: Sequence[Reading], new_pairs: Rows) -> dict[CorpusKey, list[int]]:
    """For each corpus, the ordinals of the sources that must keep their pairs, and have one that `new_pairs` lacks."""
    compared = [reading for reading in readings if reading.must_keep_pairs]
    # Other fixes give the same line another text.
    return _losing_rows(inputs, compared, new_pairs, ["src", "tgt"], [F.coalesce(f"raw_{s}", s) for s in SIDES])


def confirmed(inputs: Inputs, readings: Sequence[Reading], sources: Sequence[Source], new_pairs: Rows) -> list[Source]:
    """The sources as they are to be recorded.

    One that new readers have read just as the old ones did keeps what its fingerprint is made of, so its
    measurements and scores stay.
    """
    outdated = [reading for reading in readings if reading.outdated]
    differing = _losing_rows(inputs, outdated, new_pairs, ["pair_id", "src", "tgt", "publisher_score"])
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


def _digest(columns: Sequence[str | Column]) -> Column:
    return F.xxhash64(*((F.col(each) if isinstance(each, str) else each).cast("string") for each in columns))


def _counts(source: Source) -> tuple[int, int]:
    return source.lines, sum(source.rejected.values())


def _losing_rows(
    inputs: Inputs, readings: Sequence[Reading], new_pairs: Rows, *forms: Sequence[str | Column]
) -> dict[CorpusKey, list[int]]:
    """For each corpus, the ordinals of those readings whose source has a row that `new_pairs` lacks.

    Each of `forms` is a list of columns. A row is there if it is the same in any of them.
    """
    if not (compared := {source_id(reading.key, reading.ordinal): reading for reading in readings}):
        return {}
    digests = {f"form_{number}": _digest(columns) for number, columns in enumerate(forms)}
    old, new = (
        rows.where(source_id_column().isin(list(compared))).withColumns(digests).select(source_id_column(), *digests)
        for rows in (inputs.read(PAIRS, {reading.key for reading in readings}), new_pairs.read())
    )
    for name in digests:
        old = old.join(new.select("source", name), ["source", name], "anti")
    losing = defaultdict(list)
    for row in old.select("source").distinct().collect():
        losing[compared[row.source].key].append(compared[row.source].ordinal)
    return losing
