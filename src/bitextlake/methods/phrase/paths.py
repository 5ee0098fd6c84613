"""The best distinct translations in a search graph, with their features."""

import heapq

import numpy as np

from bitextlake.methods.phrase.extraction import MAX_LENGTH
from bitextlake.methods.phrase.features import DISTORTION, LM, REORDERING, WORDS
from bitextlake.methods.phrase.search import FIRST, LAST, OPTION, PARENT, RIVAL, Graph, orientation
from bitextlake.methods.phrase.sequences import PAD, mixed
from bitextlake.text.buffers import Array, compiled
from bitextlake.text.ragged import Ragged

DERIVATIONS = 10
"""So many paths are looked at for each distinct translation that is wanted."""


@compiled
def best_paths(graph: Graph, words: Array, own: Array, reordering: Array, wanted: int) -> tuple[Ragged, Array]:
    """The words and the features of each, best first. The last three arrays describe the options.

    A* walks back from the end. A node's score is exactly the best that the rest of a path can add.
    """
    nodes, scores = graph.nodes, graph.scores
    # A step is a node, the step that follows it, and the score of all that follows.
    steps, queue, seen = [(0, 0, 0.0)], [(0.0, 0)], {0}
    queue.pop()
    features, starts, text = np.zeros((wanted, WORDS + own.shape[1])), [0], [np.int32(0)][:0]
    node, following, rest, paths = graph.best, 0, 0.0, 0
    while len(starts) <= wanted and paths < DERIVATIONS * wanted:
        while node:
            heapq.heappush(queue, (-scores[node] - rest, -len(steps)))
            steps.append((node, following, rest))
            node = nodes[node, RIVAL]
        if not queue:
            break
        following = -heapq.heappop(queue)[1]
        last, _, rest = steps[following]
        node = nodes[last, PARENT]
        rest += scores[last] - scores[node]
        if node:
            continue

        paths, key, step = paths + 1, 1, following
        while step:
            for at in range(MAX_LENGTH):
                word = words[nodes[steps[step][0], OPTION], at]
                key = key if word == PAD else mixed(key, word)
            step = steps[step][1]
        if key in seen:
            continue
        seen.add(key)
        row, step = features[len(starts) - 1], following
        while step:
            at, step, _ = steps[step]
            parent, option = nodes[at, PARENT], nodes[at, OPTION]
            turn = orientation(nodes, parent, nodes[at, FIRST], nodes[at, LAST])
            row[LM] += graph.lm[at]
            row[DISTORTION] -= abs(nodes[parent, LAST] + 1 - nodes[at, FIRST])
            row[REORDERING + turn] += reordering[option, turn]
            row[REORDERING + 3 + turn] += reordering[nodes[parent, OPTION], 3 + turn] if parent else 0
            for column in range(own.shape[1]):
                row[WORDS + column] += own[option, column]
            for word in words[option]:
                if word != PAD:
                    text.append(word)
        starts.append(len(text))
    return Ragged(np.array(text), np.array(starts)), features[: len(starts) - 1]
