"""Chooses the pairs of a sample that a lexicon is learned from."""

import numpy as np
import pyarrow as pa

from bitextlake.methods.alignment.lexicon import LONGEST
from bitextlake.methods.alignment.sides import NUMBER, sides_of
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged
from bitextlake.text.tokens import with_point

MOST_WORK = 35_000_000
"""Learning takes time in proportion to the product of a pair's two lengths in words. This bounds their sum."""

_WORK_OF_A_PAIR = 100
_MOST_COPIED = 0.9
_PAIRS_AT_ONCE = 10_000


def teaching_pairs(sources: pa.Array, targets: pa.Array, languages: tuple[str, ...]) -> tuple[pa.Array, pa.Array]:
    """Without pairs that repeat an earlier one's words, which would vouch for each other, and without copies."""
    seen, rows, work = set[int](), [], 0
    for start in range(0, len(sources), _PAIRS_AT_ONCE):
        sides = sides_of(sources.slice(start, _PAIRS_AT_ONCE), targets.slice(start, _PAIRS_AT_ONCE), languages)
        words = (Ragged(side.stems[-1], side.offsets).where(side.kinds < NUMBER) for side in sides)
        keys, costs = _keys_and_costs(*words)
        for row, (key, cost) in enumerate(zip(keys.tolist(), costs.tolist(), strict=True), start):
            if cost and key not in seen and work < MOST_WORK:
                seen.add(key)
                rows.append(row)
                work += cost + _WORK_OF_A_PAIR
        if work >= MOST_WORK:
            break
    chosen = np.array(rows, np.int64)
    return sources.take(chosen), targets.take(chosen)


@compiled
def _keys_and_costs(sources: Ragged, targets: Ragged) -> tuple[Array, Array]:
    """For each pair, a hash of its words and the product of its lengths. That is 0 if it teaches nothing."""
    keys, costs = np.empty(len(sources.starts) - 1, np.uint64), np.empty(len(sources.starts) - 1, np.int64)
    for pair in range(len(keys)):
        ours = sources.values[sources.starts[pair] : sources.starts[pair + 1]]
        theirs = targets.values[targets.starts[pair] : targets.starts[pair + 1]]
        keys[pair], longer, copied = 1, max(len(ours), len(theirs)), 0
        for side in (ours, theirs):
            for word in side:
                keys[pair] = with_point(keys[pair], word >> np.uint64(16))
        for word in ours if longer <= LONGEST else ours[:0]:
            copied += word in theirs
        costs[pair] = len(ours) * len(theirs) * (longer <= LONGEST and copied <= _MOST_COPIED * longer)
    return keys, costs
