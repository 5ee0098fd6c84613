"""The 2012 program's five features."""

import numpy as np

from bitextlake.methods.lexacc.dictionary import Table
from bitextlake.methods.lexacc.matching import (
    MAX_LETTERS,
    MAX_TOKENS,
    Room,
    correlation,
    edit_distance,
    find_cognates,
    look_up,
    room_for,
    words_of,
)
from bitextlake.methods.lexacc.words import CONTENT, FUNCTION, PUNCTUATION, Sentences
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged


@compiled
def original_features(
    sources: Sentences, source_text: Ragged, targets: Sentences, target_text: Ragged, forward: Table, backward: Table
) -> Array:
    """A `text` has the letters of each word in lower case, as written."""
    result = np.zeros((len(sources.offsets) - 1, 2, 5), np.float32)
    room = room_for(max(len(forward.starts), len(backward.starts)))
    listed, alike = np.empty((2, MAX_TOKENS, MAX_TOKENS), np.float32)
    for pair in range(len(result)):
        for direction in range(2):
            ours, theirs = (targets, sources) if direction else (sources, targets)
            our_text, their_text = (target_text, source_text) if direction else (source_text, target_text)
            s, t = words_of(ours, pair), words_of(theirs, pair)
            if not len(s) or 2 * max(len(s), len(t)) > 3 * min(len(s), len(t)):
                continue
            if _has_all_numbers(our_text, s[ours.has_digit[s]], their_text, t[theirs.has_digit[t]], room):
                look_up(backward if direction else forward, ours, s, theirs, t, room, listed)
                find_cognates(ours, s, theirs, t, 1, 7, room, alike)
                _direction(ours.kinds[s], theirs.kinds[t], listed, alike, result[pair, direction])
    return result


@compiled
def _has_all_numbers(ours: Ragged, s: Array, theirs: Ragged, t: Array, room: Room) -> bool:
    for word in t:
        wanted, has_it = theirs.values[theirs.starts[word] : theirs.starts[word + 1]][:MAX_LETTERS], False
        for other in s:
            offered = ours.values[ours.starts[other] : ours.starts[other + 1]][:MAX_LETTERS]
            has_it |= 2 * edit_distance(offered, wanted, room.distances) <= max(len(offered), len(wanted))
        if not has_it:
            return False
    return True


@compiled
def _direction(s: Array, t: Array, listed: Array, alike: Array, out: Array) -> None:
    """`s` and `t` are the kinds of the tokens."""
    n, m = len(s), len(t)
    s_ranks, t_ranks = np.cumsum(s == CONTENT), np.cumsum(t == CONTENT)
    ranks, is_free = np.empty((n, 2), np.int64), t == CONTENT
    count = eligible = supported = 0
    total, starts, ends = 0.0, False, False
    for i in range(n):
        if s[i] != CONTENT:
            continue
        low = max(0, min(i * m // n - 5, m - 11))
        j, best = -1, np.float32(0)
        for at in range(low, min(low + 11, m)):
            match = alike[i, at] or listed[i, at]
            if is_free[at] and match > best:
                j, best = at, match
        if j < 0:
            continue
        is_free[j] = False
        ranks[count] = (s_ranks[i], t_ranks[j])
        count, total = count + 1, total + float(best)
        if best >= np.float32(0.2):
            starts |= s_ranks[i] <= 3 and t_ranks[j] <= 3
            ends |= s_ranks[i] > s_ranks[-1] - 3 and t_ranks[j] > t_ranks[-1] - 3
        near = [at for at in range(i - 3, min(i + 4, n)) if i >= 3 and s[at] & FUNCTION]
        others = [at for at in range(j - 3, min(j + 4, m)) if j >= 3 and t[at] & FUNCTION]
        eligible += len(near) > 0
        supported += len([a for a in near for b in others if listed[a, b] >= np.float32(0.1)]) > 0
    if count:
        out[0] = total / s_ranks[-1]
        out[1] = supported / eligible if eligible else 1
        out[2] = abs(correlation(ranks[:count])) / (1 + np.exp(5 - 10 * count / min(s_ranks[-1], t_ranks[-1])))
        out[3] = starts and ends
        out[4] = alike[n - 1, m - 1] == 1 or not (s[-1] | t[-1]) & PUNCTUATION
