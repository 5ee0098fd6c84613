"""How large a job is, which decides whether the embedded engine can hold it in memory."""

from contextlib import suppress

from bitextlake.app.job import Job
from bitextlake.app.position import data_paths
from bitextlake.base.errors import UserError
from bitextlake.corpus.corpora import Corpus
from bitextlake.engine.storage.location import Location
from bitextlake.lake.lake import Lake

PAIR_BYTES = 250
"""The text of a usual pair. Longer ones count for more."""
_STORED_PAIR_BYTES = 200
_TEXT_TABLES = ("pairs", "monolingual")


def size_in_pairs(job: Job, lake: Lake) -> int:
    """In pairs that take the same memory to curate: the job's files, and the lake's text in its languages."""
    if not (weight := job.memory_weight()):
        return 0
    return weight * (_pairs_in_files(job) + sum(_pairs_in_table(job, lake, table) for table in _TEXT_TABLES))


def _pairs_in_files(job: Job) -> int:
    """A compressed file counts for too little. Reading it takes no memory, and the next job counts its lines."""
    sizes: dict[Location, int] = {}
    for path in data_paths(job):
        from bitextlake.corpus.files.finding import expand  # It loads Numba, which `sql` does without.

        with suppress(UserError):  # The job itself says what is wrong with its input.
            sizes |= {file.location: file.stat.size for file in expand(path, None).files}
    pairs = sum(sizes.values()) // PAIR_BYTES
    return min(pairs, len(sizes) * (getattr(job, "limit", None) or pairs))


def _pairs_in_table(job: Job, lake: Lake, table: str) -> int:
    langs = getattr(job, "langs", None)
    directions = langs if isinstance(langs, list) else [langs] if langs else []
    wanted = {name for direction in directions for name in (direction.lang_pair, direction.source, direction.target)}
    slices = [made for made in lake.state.of_table(table) if not wanted or made.key[0] in wanted]
    if not slices:
        return 0
    stored = sum(file.size for file in lake.table(table).files({made.key for made in slices}))
    return max(sum(Corpus.of(made).lines for made in slices), stored // _STORED_PAIR_BYTES)
