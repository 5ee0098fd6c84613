"""The features of a translation, with the values and untuned weights that Moses gives them."""

import numpy as np

from bitextlake.methods.phrase.scoring import origin_features
from bitextlake.methods.phrase.sequences import PAD
from bitextlake.text.buffers import Array

LM, DISTORTION, REORDERING, WORDS, PHRASES, TABLE = 0, 1, 2, 8, 9, 10
"""Where each starts among the features. Those from `WORDS` on belong to a phrase pair alone."""
UNKNOWN_WORD = -100.0
LEAST_LOG = -100.0
LN_10 = float(np.log(10))

_NAMES = ["lm", "distortion"]
_NAMES += [f"{side}_{turn}" for side in ("previous", "next") for turn in ("monotone", "swap", "discontinuous")]
_NAMES += ["words", "phrases", "inverse_phrase", "inverse_lexical", "direct_phrase", "direct_lexical"]


def untuned_weights(origins: list[str]) -> dict[str, float]:
    weights = [0.5, 0.3, *[0.3] * 6, -1.0, 0.2, *[0.2] * 4]
    return dict(zip(_NAMES, weights, strict=True)) | {f"origin:{name}": 0.2 for name in origins}


def logarithms(probabilities: Array) -> Array:
    return np.asarray(np.log(np.maximum(probabilities.astype(np.float64), np.exp(LEAST_LOG))))


def own_features(entries: Array, origins: int) -> Array:
    """Those from `WORDS` on."""
    table = logarithms(np.hstack([entries["scores"], origin_features(entries, origins)]))
    return np.column_stack([-(entries["target"] != PAD).sum(axis=1), np.ones(len(entries)), table])
