"""How much a text looks like a language, by which letters follow each other in CLDR's names for things."""

import math
import re
from collections import Counter
from functools import cache
from itertools import pairwise, repeat

_NO_LETTERS = re.compile(r"[\W\d_]+")
_UNSEEN = 0.1


def log_likelihood(text: str, language: str) -> float:
    """Only for comparing readings of the same bytes."""
    return sum(map(_weights(language).get, pairwise(f" {text.lower()} "), repeat(0.0)))


@cache
def _weights(language: str) -> dict[tuple[str, str], float]:
    """How much likelier each pair of letters is than one that was never seen."""
    from babel import Locale, UnknownLocaleError  # noqa: PLC0415

    try:
        locale = Locale.parse(language)
    except UnknownLocaleError:
        return {}
    kinds = (locale.territories, locale.languages, locale.scripts, locale.currencies)
    names = [name for kind in kinds for name in kind.values()]
    names += [unit["long"] for unit in locale.unit_display_names.values() if "long" in unit]
    counts = Counter(pairwise(_NO_LETTERS.sub(" ", " ".join(names).lower())))
    return {pair: math.log(1 + count / _UNSEEN) for pair, count in counts.items()}
