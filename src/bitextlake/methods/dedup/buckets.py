"""The two halves of the exchange that brings the members of each bucket together.

Entries cross the shuffle packed into large parcels, because Spark spends more on a row than the kernels
spend on a pair. What comes out does not depend on how the input was partitioned.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from bitextlake.base.batching import gathered
from bitextlake.text.buffers import Array

ENTRY = np.dtype([("bucket", np.uint64), ("id", np.int64), ("rank", np.float64)])
SMALL_BUCKET = 8
"""Up to this many members are all compared with each other. A larger bucket is crowded."""

PARCELS_DDL = "partition INT, crowded BOOLEAN, entries BINARY"
FINDINGS_DDL = "id BIGINT, other BIGINT, bucket BIGINT, rank DOUBLE"

_ENTRIES_PER_SORT = 2_000_000


def make_entries(buckets: Array, ids: Array, ranks: Array) -> Array:
    """One entry for each cell of a matrix that has a row of buckets for each id."""
    entries = np.empty(buckets.shape, ENTRY)
    entries["bucket"], entries["id"], entries["rank"] = buckets, ids[:, None], ranks[:, None]
    return entries.ravel()


def send(batches: Iterable[Array], partitions: int) -> Iterator[dict[str, Any]]:
    """Parcels addressed to the partition that owns each bucket.

    Of a bucket that is already crowded here, the owner gets just enough members to see that. The rest are
    marked, and spread over all partitions, so that no bucket makes one hot.
    """
    for held in gathered(batches, len, _ENTRIES_PER_SORT):
        entries = np.concatenate(held)
        held.clear()
        entries = entries.take(np.argsort(entries["bucket"]))
        surplus = np.zeros(len(entries), np.bool_)
        surplus[SMALL_BUCKET + 1 :] = entries["bucket"][SMALL_BUCKET + 1 :] == entries["bucket"][: -SMALL_BUCKET - 1]
        owned = entries[~surplus] if surplus.any() else entries
        bounds = np.array([n * 2**64 // partitions for n in range(1, partitions)], np.uint64)
        by_owner = np.split(owned, np.searchsorted(owned["bucket"], bounds))
        for crowded, parcels in ((False, by_owner), (True, np.array_split(entries[surplus], partitions))):
            filled = [number for number, parcel in enumerate(parcels) if len(parcel)]
            contents = pa.array([parcels[number].tobytes() for number in filled], pa.binary())
            yield {"partition": filled, "crowded": [crowded] * len(filled), "entries": contents}


def receive(batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    """Candidates (`id`, and a better `other`) from small buckets, and the members of crowded ones."""
    owned = [np.empty(0, ENTRY)]
    for batch in batches:
        for crowded, parcel in zip(batch["crowded"].to_pylist(), batch["entries"].to_pylist(), strict=True):
            if crowded:
                yield _members(np.frombuffer(parcel, ENTRY))
            else:
                owned.append(np.frombuffer(parcel, ENTRY))
    entries = np.concatenate(owned)
    owned.clear()
    order = np.argsort(entries["bucket"])
    sizes = _run_lengths(entries["bucket"][order])
    yield _members(entries.take(order[sizes > SMALL_BUCKET]))

    small = entries.take(order[(sizes > 1) & (sizes <= SMALL_BUCKET)])
    small = small.take(np.lexsort((small["id"], small["rank"], small["bucket"])))
    for distance in range(1, SMALL_BUCKET):
        better = np.flatnonzero(small["bucket"][:-distance] == small["bucket"][distance:])
        nothing = pa.nulls(len(better))
        yield {"id": small["id"][better + distance], "other": small["id"][better], "bucket": nothing, "rank": nothing}


def _run_lengths(ordered: Array) -> Array:
    """For each value of a sorted array, how often it occurs."""
    lengths = np.diff(np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])))
    return np.repeat(lengths, lengths)[: len(ordered)]


def _members(entries: Array) -> dict[str, Any]:
    bucket = entries["bucket"].astype(np.int64)
    return {"id": entries["id"], "other": pa.nulls(len(entries)), "bucket": bucket, "rank": entries["rank"]}
