"""BERTScore (Zhang et al. 2020), without IDF weights or rescaling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextlake.methods.models.encoder import Encoder
from bitextlake.methods.models.model import Model
from bitextlake.text.buffers import Array

_PAIRS_AT_ONCE = 1024


class BertScores(NamedTuple):
    """`truncated` marks the pairs with a text that was cut to the model's limit."""

    precision: Array
    recall: Array
    f1: Array
    truncated: Array


def bertscore(model: Model, candidates: Sequence[str], references: Sequence[str]) -> BertScores:
    """A pair with a text that has no token scores 0."""
    encoder, scores = model.load(Encoder), np.zeros((len(candidates), 3))
    for start in range(0, len(candidates), _PAIRS_AT_ONCE):
        pairs = list(zip(*(side[start : start + _PAIRS_AT_ONCE] for side in (candidates, references)), strict=True))
        tokens = {text: encoder.tokenise(text.strip()) for pair in pairs for text in pair}
        texts, vectors = list(tokens), dict[str, Array]()
        for batch in model.batches([len(ids) for ids, _ in tokens.values()]):
            states = encoder.states([tokens[texts[at]][0] for at in batch]).astype(np.float32)
            states /= np.linalg.norm(states, axis=2, keepdims=True)
            vectors |= {texts[at]: matrix for at, matrix in zip(batch, states, strict=True)}
        for row, (candidate, reference) in enumerate(pairs, start):
            cosines = vectors[candidate] @ vectors[reference].T
            if min(cosines.shape) > 2:  # [CLS] and [SEP] can be matched, but are not averaged over.
                scores[row, :2] = cosines[1:-1].max(axis=1).mean(), cosines[:, 1:-1].max(axis=0).mean()
            scores[row, 2] = tokens[candidate][1] or tokens[reference][1]
    precision, recall, truncated = scores.T
    total = np.where(precision + recall == 0, 1, precision + recall)
    return BertScores(precision, recall, 2 * precision * recall / total, truncated.astype(bool))
