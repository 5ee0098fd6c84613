"""The measurements of what a pair says, whichever languages it is in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from bitextlake.checks.numbers import numbers_differ
from bitextlake.checks.webtext import web_signs
from bitextlake.text.grams import compare
from bitextlake.text.keys import keys
from bitextlake.text.scripts import Census

_LIST_ITEMS = 6


def content_columns(
    sources: pa.Array, targets: pa.Array, both: Sequence[Census], languages: Sequence[str]
) -> dict[str, Any]:
    grams = compare(keys(sources), keys(targets))
    boilerplate, url_share = web_signs(sources, targets)
    listed = [np.where(side.items >= _LIST_ITEMS, side.items / np.maximum(side.letters, 1), 0) for side in both]
    return {
        "copied": 2 * grams.shared / grams.distinct.sum(axis=1),
        "repeated": (1 - grams.distinct / grams.total).max(axis=1),
        "numbers_differ": numbers_differ(sources, targets, languages),
        "boilerplate": boilerplate,
        "url_share": url_share,
        "letter_share": np.minimum(*(side.letter_share for side in both)),
        "list_density": np.minimum(*listed),
    }
