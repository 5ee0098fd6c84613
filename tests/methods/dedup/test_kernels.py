import random
from collections import defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from datasketch import MinHash, MinHashLSH
from hypothesis import given
from hypothesis import strategies as st

from bitextlake.methods.dedup import buckets
from bitextlake.methods.dedup.minhash import Banding, signatures
from bitextlake.text.grams import jaccard
from tests import reference
from tests.samples import reworded, sentence

some_keys = st.text("abcдж中😀", min_size=1, max_size=30)


def gram_hash(gram):
    value = 0
    for character in gram:
        value = (value * 0x9E3779B97F4A7C15 + ord(character)) % 2**64
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        value = (value ^ value >> 33) * factor % 2**64
    return (value ^ value >> 33) % 2**32


@given(st.lists(some_keys, min_size=1, max_size=4))
def test_signatures_equal_datasketchs(batch):
    ours = signatures(pa.array(batch), MinHash(128).permutations)
    for key, signature in zip(batch, ours, strict=True):
        theirs = MinHash(128, hashfunc=gram_hash)
        theirs.update_batch(reference.grams(key))
        assert signature.tolist() == theirs.hashvalues.tolist()


@given(st.lists(st.tuples(some_keys, some_keys, some_keys), min_size=1, max_size=6))
def test_jaccard_equals_the_twin(rows):
    ones, others = [a + b for a, b, _ in rows] + [rows[0][0]], [a + c for a, _, c in rows] + [rows[0][0]]
    assert jaccard(pa.array(ones), pa.array(others)).tolist() == list(map(reference.jaccard, ones, others))


def test_pairs_just_over_the_threshold_share_a_bucket():
    chance = random.Random(0)
    ones = [sentence(chance, 16) for _ in range(3000)]
    others = [reworded(text, chance) for text in ones]
    close = [(a, b) for a, b in zip(ones, others, strict=True) if 0.8 <= reference.jaccard(a, b) < 0.83]
    assert len(close) > 500
    banding, salts = Banding(0.8), np.zeros(len(close), np.int64)
    left, right = (pa.array(side) for side in zip(*close, strict=True))
    assert (banding.buckets([left, left], salts) == banding.buckets([right, right], salts)).any(axis=1).mean() > 0.93
    assert not (banding.buckets([left], salts) == banding.buckets([left], salts + 1)).any()


def exchange(entries, senders, partitions):
    inboxes = defaultdict(list)
    for share in np.array_split(entries, senders):
        for parcels in buckets.send([share], partitions):
            for row in pa.table(parcels).to_pylist():
                inboxes[row["partition"]].append(row)
    found = [
        pa.table(part) for rows in inboxes.values() for part in buckets.receive([pa.RecordBatch.from_pylist(rows)])
    ]
    loads = [sum(len(row["entries"]) for row in rows) for rows in inboxes.values()]
    return [row for part in found for row in part.to_pylist()], loads


@pytest.mark.parametrize(("senders", "partitions"), [(1, 1), (7, 3), (40, 16)])
def test_the_exchange_equals_grouping_in_one_place(senders, partitions):
    chance = np.random.default_rng(0)
    values = chance.integers(2**64, size=600, dtype=np.uint64)
    chosen = values[chance.zipf(1.3, 2000) % 600]
    entries = buckets.make_entries(chosen[:, None], np.arange(2000), chance.integers(3, size=2000))
    groups = defaultdict(list)
    for _, number, _ in sorted(entries.tolist(), key=lambda entry: (entry[2], entry[1])):
        groups[chosen[number]].append(number)
    small = [group for group in groups.values() if len(group) <= buckets.SMALL_BUCKET]

    rows, _ = exchange(entries, senders, partitions)
    candidates = sorted((row["other"], row["id"]) for row in rows if row["other"] is not None)
    assert candidates == sorted(pair for group in small for pair in combinations(group, 2))
    members = sorted(row["id"] for row in rows if row["bucket"] is not None)
    assert members == sorted(set(range(2000)) - {number for group in small for number in group})


def test_one_huge_bucket_makes_no_partition_hot():
    entries = buckets.make_entries(np.ones((20_000, 1), np.uint64), np.arange(20_000), np.zeros(20_000))
    _, loads = exchange(entries, senders=4, partitions=10)
    assert len(loads) == 10
    assert max(loads) < 1.1 * min(loads)


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.65, 0.8, 0.9, 0.95])
def test_the_layout_and_permutations_are_datasketchs(threshold):
    banding, index = Banding(threshold), MinHashLSH(threshold, 128, (0.05, 0.95))
    assert (banding.bands, banding.rows) == (index.b, index.r)
    assert banding.permutations.tolist() == MinHash(128, scheme="affine32").permutations.tolist()
