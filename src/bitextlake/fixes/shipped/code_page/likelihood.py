"""How much a text looks like a language, by which letters follow each other in CLDR's names for things."""

import math
import re
from collections import Counter
from functools import cache
from itertools import pairwise, repeat

_NO_LETTERS = re.compile(r"[\W\d_]+")
_UNSEEN = 0.1


def log_likelihood(text: str, locale: str) -> float:
    """Only for comparing readings of the same bytes."""
    known, unseen = _log_probabilities(locale)
    return sum(map(known.get, pairwise(f" {text.lower()} "), repeat(unseen)))


@cache
def _log_probabilities(code: str) -> tuple[dict[tuple[str, str], float], float]:
    """Of each pair of letters that was seen, and of any other."""
    from babel import Locale, UnknownLocaleError  # noqa: PLC0415

    try:
        locale = Locale.parse(code)
    except UnknownLocaleError:
        return {}, 0.0
    kinds = (locale.territories, locale.languages, locale.scripts, locale.currencies)
    names = [name for kind in kinds for name in kind.values()]
    names += [unit["long"] for unit in locale.unit_display_names.values() if "long" in unit]
    counts = Counter(pairwise(_NO_LETTERS.sub(" ", " ".join(names).lower())))
    total = counts.total() + 1
    return {pair: math.log((count + _UNSEEN) / total) for pair, count in counts.items()}, math.log(_UNSEEN / total)
