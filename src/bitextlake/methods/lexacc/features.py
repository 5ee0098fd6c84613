"""The five features, mended. The constants were tuned on news and captions hidden among unrelated sentences."""

import numpy as np

from bitextlake.methods.lexacc.dictionary import Table
from bitextlake.methods.lexacc.matching import MAX_TOKENS, correlation, find_cognates, look_up, room_for, words_of
from bitextlake.methods.lexacc.words import CONTENT, FUNCTION, PUNCTUATION, Sentences
from bitextlake.text.buffers import Array, compiled

COGNATE_LETTERS, COGNATE_TENTHS = 4, 7
LINKED_FROM = 0.3
"""A weaker match counts toward f1, but is not a link."""
PRIOR_WORDS = 1.5
"""Unmatched words added to every sentence, since a few matches are weak evidence."""
FREE_RATIO = 0.75
"""Below this ratio of lengths, all features shrink in proportion."""
DISTANCE_COST = 0.4
"""What a match loses between opposite ends of the sentences."""
REUSE_FACTOR = 0.6
"""For a word that is already linked, as a compound may be."""
NUMBER_FACTOR = 0.85
"""On all features, for each number that the other side lacks."""


@compiled
def pair_features(
    sources: Sentences, source_rows: Array, targets: Sentences, target_rows: Array, table: Table, target_stems: int
) -> Array:
    result = np.zeros((len(source_rows), 2, 5), np.float32)
    room, links = room_for(target_stems), np.empty((MAX_TOKENS, 3), np.int64)
    matches, turned = np.empty((2, MAX_TOKENS, MAX_TOKENS), np.float32)
    for pair in range(len(result)):
        s, t = words_of(sources, source_rows[pair]), words_of(targets, target_rows[pair])
        look_up(table, sources, s, targets, t, room, matches)
        find_cognates(sources, s, targets, t, COGNATE_LETTERS, COGNATE_TENTHS, room, turned)
        for i in range(len(s)):
            for j in range(len(t)):
                are_numbers = sources.has_digit[s[i]] and targets.has_digit[t[j]]
                matches[i, j] = (turned[i, j] == 1) if are_numbers else max(matches[i, j], turned[i, j])
        for i in range(len(s)):
            for j in range(len(t)):
                turned[j, i] = matches[i, j]
        _direction(sources, s, targets, t, matches, links, result[pair, 0])
        _direction(targets, t, sources, s, turned, links, result[pair, 1])
        ratio = sources.lengths[source_rows[pair]] / targets.lengths[target_rows[pair]]
        result[pair] *= min(ratio, 1 / ratio, FREE_RATIO) / FREE_RATIO
    return result


@compiled
def _direction(
    ours: Sentences, s: Array, theirs: Sentences, t: Array, matches: Array, links: Array, out: Array
) -> None:
    """The first two columns of `links` are for the links, and the third marks the linked words of `t`."""
    n, m, scale = len(s), len(t), 1.0
    content = function = count = 0
    matched = supported = start = end = 0.0
    links[:m, 2] = 0
    for i in range(n):
        kind, best, at = ours.kinds[s[i]], 0.0, -1
        cost, reuse = (DISTANCE_COST, REUSE_FACTOR) if kind == CONTENT else (1.0, 1.0)
        for j in range(0 if kind == PUNCTUATION else m):
            if matches[i, j] > best and theirs.kinds[t[j]] != PUNCTUATION:
                match = matches[i, j] * (1 - cost * abs((i + 0.5) / n - (j + 0.5) / m)) * (reuse if links[j, 2] else 1)
                if match > best:
                    best, at = match, j
        if kind == FUNCTION:
            function, supported = function + 1, supported + best
        elif kind == CONTENT:
            content, matched = content + 1, matched + best
            if best >= LINKED_FROM:
                links[count, 0], links[count, 1], links[at, 2] = i, at, 1
                count += 1
                start = max(start, best * (3 * i < n + 3 and 3 * at < m + 3))
                end = max(end, best * (3 * (n - i) <= n + 6 and 3 * (m - at) <= m + 6))
            elif ours.has_digit[s[i]]:
                scale *= NUMBER_FACTOR
    if matched or supported:
        out[0] = scale * matched / (content + PRIOR_WORDS)
        out[1] = scale * supported / (function + 1)
        out[2] = scale * max(correlation(links[:count]), 0) / (1 + np.exp(5 - 10 * count / (content + 1)))
        out[3] = scale * start * end
        has_mark = (ours.kinds[s[-1]] | theirs.kinds[t[-1]]) & PUNCTUATION
        out[4] = scale * (ours.hashes[s[-1]] == theirs.hashes[t[-1]] or not has_mark)
