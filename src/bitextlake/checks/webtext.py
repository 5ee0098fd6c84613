"""Signs that a side is a piece of a web page, and not a sentence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.base.resources import conf
from bitextlake.checks.searching import either_matches
from bitextlake.text.buffers import Array

_MARKUP = (
    r"(?i)</[a-z][a-z0-9]*>|<[a-z][a-z0-9]*( [a-z-]+ ?= ?[^<>]*)/?>|<(br|hr|p|b|i|li|ul|div|span|td|tr|h[1-6]) ?/?>"
    r"|<!--|\[/(url|b|i|img|quote|caption)\]|\{\{[^{}]*\}\}|\{ ?[a-z-]+: ?[^{}]+; ?\}"
)
_TRAIL = r"( (\||»|>|›|→|::) [^|»«>›→]+){2}|[^|｜]+[|｜][^|｜]+[|｜][^|｜]"
_URL = r"(?i)(https?://|www\.)[!-~]+|[a-z0-9._-]+@[a-z0-9-]+\.[a-z.]+"


def _any_of(name: str) -> str:
    return "(?i)" + "|".join(conf("boilerplate")[name])


_COOKIES, _NOTICES, _NAVIGATION = map(_any_of, ("cookies", "notices", "navigation"))
_ANY_SIGN = "|".join(f"(?:{sign})" for sign in (_MARKUP, _COOKIES, _NAVIGATION, _TRAIL, _URL))


def web_signs(sources: pa.Array, targets: pa.Array) -> tuple[pa.Array, Array]:
    """For each pair: `markup`, `cookie_notice`, `navigation` or null, and the larger share of addresses in a side."""

    def either(pattern: str) -> Array:
        return either_matches(sources, targets, pattern)

    kinds, shares = np.zeros(len(sources), np.int8), np.zeros(len(sources))
    rows = np.flatnonzero(either(_ANY_SIGN))  # One pass over all, and the others over the few that it finds.
    sources, targets = sources.take(rows), targets.take(rows)
    # A recipe mentions cookies too, but not a website.
    cookies = either_matches(sources, targets, _NOTICES, asked=either(_COOKIES))
    kinds[rows] = np.select([either(_MARKUP), cookies, either(f"{_NAVIGATION}|{_TRAIL}")], [1, 2, 3])
    shares[rows] = np.maximum(_url_share(sources), _url_share(targets))
    return pa.array([None, "markup", "cookie_notice", "navigation"]).take(kinds), shares


def _url_share(texts: pa.Array) -> Array:
    rest = pc.utf8_length(pc.replace_substring_regex(texts, _URL, "")).to_numpy()
    return np.asarray(1 - rest / pc.utf8_length(texts).to_numpy())
