"""Slow, obvious twins of the kernels and the Spark jobs. They share no code with the package."""

import unicodedata
from collections import defaultdict

import numpy as np
from scipy import sparse


def key(text):
    kept = [c for c in text.casefold() if unicodedata.category(c)[0] in "LM"]
    return "".join(kept) if any(unicodedata.category(c)[0] == "L" for c in kept) else text


def grams(a_key):
    return {a_key[at : at + 5] for at in range(len(a_key) - 4)} or {a_key}


def jaccard(a_key, other_key):
    ours, theirs = grams(a_key), grams(other_key)
    return len(ours & theirs) / len(ours | theirs)


def side_similarity(text, other, least=50):
    ours, theirs = key(text), key(other)
    is_short = min(len(letters(one) or one) for one in (ours, theirs)) < least
    return float(ours == theirs) if is_short else jaccard(ours, theirs)


def similarity(pair, other, by="pair"):
    src, tgt = (side_similarity(pair[side], other[side]) for side in ("src", "tgt"))
    return {"pair": min(src, tgt), "source": src, "target": tgt, "either": max(src, tgt)}[by]


def kind(pair, other, by="pair"):
    sides = {"source": ["src"], "target": ["tgt"]}.get(by, ["src", "tgt"])
    holds = any if by == "either" else all
    if holds(pair[side] == other[side] for side in sides):
        return "exact"
    return "near" if holds(key(pair[side]) == key(other[side]) for side in sides) else "fuzzy"


def best_first(pairs):
    return sorted(pairs, key=lambda p: (p["publisher_score"] is None, -(p["publisher_score"] or 0), p["pair_id"]))


def exact_and_near(pairs):
    """{pair_id: (kept_id, kind)}"""
    kept, duplicates = {}, {}
    for pair in best_first(pairs):
        first = kept.setdefault((key(pair["src"]), key(pair["tgt"])), pair)
        if first is not pair:
            duplicates[pair["pair_id"]] = (first["pair_id"], kind(pair, first))
    return duplicates


def greedy(pairs, matches):
    """The ids that are kept when each pair is compared with every kept one."""
    kept = []
    for pair in best_first(pairs):
        if not any(matches(pair, other) for other in kept):
            kept.append(pair)
    return {pair["pair_id"] for pair in kept}


def matching_a_better_one(pairs, threshold=0.8):
    """The ids of the pairs that match a better one. Every two are compared, as a product of matrices."""
    pairs = best_first(pairs)
    columns = defaultdict(lambda: len(columns))
    rows = [[columns[gram] for gram in grams(key(pair["tgt"]))] for pair in pairs]
    sizes = np.array([len(row) for row in rows])
    matrix = sparse.csr_array((np.ones(sizes.sum(), np.int32), np.concatenate(rows), np.cumsum([0, *sizes])))
    transposed, found = matrix.T.tocsr(), set()
    for start in range(0, len(pairs), 1000):
        shared = (matrix[start : start + 1000] @ transposed).tocoo()
        worse, better = shared.row + start, shared.col
        alike = (better < worse) & (shared.data / (sizes[worse] + sizes[better] - shared.data) >= threshold)
        for one, other in zip(worse[alike], better[alike], strict=True):
            if similarity(pairs[one], pairs[other]) >= threshold:
                found.add(pairs[one]["pair_id"])
    return found


def overlap(corpora):
    """{(corpus, other): the counts of a row of `overlap`}, from {name: pairs}."""
    distinct = {name: {(key(p["src"]), key(p["tgt"])) for p in pairs} for name, pairs in corpora.items()}
    rows = {}
    for other, theirs in distinct.items():
        sources, targets = {src for src, _ in theirs}, {tgt for _, tgt in theirs}
        for name, ours in distinct.items():
            if name != other:
                rest = set().union(*(pairs for third, pairs in distinct.items() if third != name))
                rows[name, other] = {
                    "pairs": len(ours),
                    "shared_source": sum(src in sources for src, _ in ours),
                    "shared_target": sum(tgt in targets for _, tgt in ours),
                    "shared_either": sum(src in sources or tgt in targets for src, tgt in ours),
                    "shared_pair": len(ours & theirs),
                    "new_pairs": len(ours - theirs),
                    "unique_pairs": len(ours - rest),
                }
    return rows


def sizes(pairs):
    """Distinct pairs, and their tokens on each side."""
    first = {}
    for pair in sorted(pairs, key=lambda pair: pair["pair_id"]):
        first.setdefault((key(pair["src"]), key(pair["tgt"])), pair)
    return (len(first), *(sum(len(pair[side].split(" ")) for pair in first.values()) for side in ("src", "tgt")))


def letters(text):
    """The key as the least lengths count it, for Latin, Chinese and Korean text. Empty without a letter."""
    weights = {"CJK": 3, "HANGUL": 2}
    found = "".join(c * weights.get(unicodedata.name(c).split()[0], 1) for c in key(text))
    return found if any(map(str.isalpha, found)) else ""


def shared_text_kinds(text, lines, sentences, shortest, passage):
    """The ways in which a text shares letters with the lines, read as one running text."""
    ours, theirs = letters(text), "".join(map(letters, lines))

    def is_known(piece):
        return all(piece[at : at + shortest] in theirs for at in range(len(piece) - shortest + 1))

    kinds = set()
    if any(shortest <= len(letters(one)) < min(passage, len(ours)) and letters(one) in ours for one in sentences):
        kinds.add("contains")
    if len(ours) >= shortest and is_known(ours):
        kinds.add("part")
    elif any(is_known(ours[at : at + passage]) for at in range(len(ours) - passage + 1)):
        kinds.add("passage")
    return kinds
