"""Phrase-based models by their definitions, on strings and dictionaries."""

import itertools
import math
from collections import Counter, defaultdict
from statistics import fmean


def grow_diag_final_and(forward, backward):
    """Sets of (source, target)."""
    links = forward & backward

    def free(i, j):
        return all(i != a for a, _ in links), all(j != b for _, b in links)

    size = None
    while size != len(links):
        size = len(links)
        for j, i in itertools.product(range(20), repeat=2):
            for dj, di in [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]:
                if (i, j) in links and (i + di, j + dj) in forward | backward and any(free(i + di, j + dj)):
                    links.add((i + di, j + dj))
    for direction in (forward, backward):
        for link in sorted(direction, key=lambda link: link[::-1]):
            if all(free(*link)):
                links.add(link)
    return links


def spans(n):
    return [(a, b) for a in range(n) for b in range(a, min(a + 7, n))]


def occurrences(source, target, links):
    """The two phrases, their links, and the orientations toward the previous and the next."""
    corners = {*links, (-1, -1), (len(source), len(target))}

    def turn(monotone, swap):
        return {(True, False): 0, (False, True): 1}.get((monotone in corners, swap in corners), 2)

    for (f1, f2), (e1, e2) in itertools.product(spans(len(source)), spans(len(target))):
        touching = [(i, j) for i, j in links if f1 <= i <= f2 or e1 <= j <= e2]
        if touching and all(f1 <= i <= f2 and e1 <= j <= e2 for i, j in touching):
            inner = frozenset((i - f1, j - e1) for i, j in touching)
            turns = turn((f1 - 1, e1 - 1), (f2 + 1, e1 - 1)), turn((f2 + 1, e2 + 1), (f1 - 1, e2 + 1))
            yield tuple(source[f1 : f2 + 1]), tuple(target[e1 : e2 + 1]), inner, *turns


def table(corpus):
    """Each pair's four scores and three counts."""
    words = Counter()
    for source, target, links in corpus:
        words.update((source[i], target[j]) for i, j in links)
        words.update((word, None) for at, word in enumerate(source) if all(at != i for i, _ in links))
        words.update((None, word) for at, word in enumerate(target) if all(at != j for _, j in links))
    found = [each for pair in corpus for each in occurrences(*pair)]
    alignments = defaultdict(Counter)
    for f, e, inner, _, _ in found:
        alignments[f, e][inner] += 1
    of_f, of_e = Counter(each[0] for each in found), Counter(each[1] for each in found)

    def weight(pair, given):
        return words[pair] / sum(n for other, n in words.items() if other[given] == pair[given])

    rows = {}
    for (f, e), seen in alignments.items():
        inner = max(seen, key=lambda links: (seen[links], sum(2 ** (7 * i + j) for i, j in links)))
        inverse = math.prod(
            fmean([weight((word, e[j]), 1) for i, j in inner if i == at] or [weight((word, None), 1)])
            for at, word in enumerate(f)
        )
        direct = math.prod(
            fmean([weight((f[i], word), 0) for i, j in inner if j == at] or [weight((None, word), 0)])
            for at, word in enumerate(e)
        )
        count = seen.total()
        rows[f, e] = [count / of_e[e], inverse, count / of_f[f], direct, of_e[e], of_f[f], count]
    return rows


def reordering(corpus):
    seen = defaultdict(list)
    for f, e, _, *turns in (each for pair in corpus for each in occurrences(*pair)):
        seen[f, e].append(turns)
    return {
        pair: [(sum(t[side] == turn for t in turns) + 0.5) / (len(turns) + 1.5) for side in (0, 1) for turn in range(3)]
        for pair, turns in seen.items()
    }


class KneserNey:
    """Chen and Goodman's interpolated, modified model, over a vocabulary of that size."""

    def __init__(self, sentences, size):
        padded = [("<s>", *words, "</s>") for words in sentences]
        raw = Counter(s[at : at + n] for s in padded for n in range(1, 6) for at in range(len(s) - n + 1))
        before = Counter(gram[1:] for gram in raw)
        self.counts = {g: n if len(g) == 5 or g[0] == "<s>" else before[g] for g, n in raw.items() if g != ("<s>",)}
        self.size, self.discounts, self.followers = size, {}, defaultdict(list)
        for gram, count in self.counts.items():
            self.followers[gram[:-1]].append(count)
        for order in range(1, 6):
            n = Counter(count for gram, count in self.counts.items() if len(gram) == order)
            found = n[1] * n[2] * n[3] and [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            self.discounts[order] = [0, *(found if found and min(found) > 0 else [0.5, 1, 1.5])]

    def probability(self, gram):
        if not gram:
            return 1 / self.size
        lower, others, discounts = self.probability(gram[1:]), self.followers[gram[:-1]], self.discounts[len(gram)]
        count, spare = self.counts.get(gram, 0), sum(discounts[min(n, 3)] for n in others)
        return (count - discounts[min(count, 3)] + spare * lower) / sum(others) if others else lower


def derivations(n, options, limit, done=(), covered=frozenset()):
    """Every order of phrases that Moses allows. `options` has each span's, and a step is a span with one of them."""
    if len(covered) == n:
        yield done
    gap, previous = min(set(range(n + 1)) - covered), done[-1][1] if done else -1
    for (first, last), found in options.items():
        words = set(range(first, last + 1))
        if not words & covered and abs(previous + 1 - first) <= limit and (first == gap or last + 1 - gap <= limit):
            for option in found:
                yield from derivations(n, options, limit, (*done, (first, last, option)), covered | words)


def features(steps, language_model):
    """An option is its words, four scores and six reordering probabilities."""
    words = [word for _, _, option in steps for word in option[0]]
    turns, jumps = [0.0] * 6, 0
    for before, (first, last, option) in zip([None, *steps], steps, strict=False):
        end = before[1] if before else -1
        turn = 0 if first == end + 1 else 1 if before and last + 1 == before[0] else 2
        turns[turn] += math.log(option[2][turn])
        turns[3 + turn] += math.log(before[2][2][3 + turn]) if before else 0
        jumps += abs(end + 1 - first)
    scores = [sum(math.log(option[1][at]) for _, _, option in steps) for at in range(4)]
    return words, [language_model(words), -jumps, *turns, -len(words), len(steps), *scores]
