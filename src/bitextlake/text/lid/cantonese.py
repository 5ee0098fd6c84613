"""Tells written Cantonese from Mandarin, which CLD2 cannot, by the grammatical words of each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.resources import conf
from bitextlake.text.buffers import Array, mask

SURE_WEIGHT = 4
"""So a Mandarin sentence may still mention a Cantonese word."""

_SURE, _LIKELY, _POSSIBLE, _MANDARIN, _NEITHER = (
    "|".join(" ".join(conf("languages")["cantonese"][name]).split())
    for name in ("sure", "likely", "possible", "mandarin", "neither")
)


def is_cantonese(texts: pa.Array) -> Array:
    """However short a text is."""
    flags = mask(pc.match_substring_regex(texts, f"{_SURE}|{_LIKELY}|{_POSSIBLE}"))
    if flags.any():
        found = pc.replace_substring_regex(texts.filter(flags), _NEITHER, "_")
        sure, likely, possible, mandarin = (
            pc.count_substring_regex(found, one).to_numpy() for one in (_SURE, _LIKELY, _POSSIBLE, _MANDARIN)
        )
        signs = SURE_WEIGHT * sure + likely + possible
        flags[flags] = (signs >= mandarin) & (signs > np.minimum(possible, 1))
    return flags
