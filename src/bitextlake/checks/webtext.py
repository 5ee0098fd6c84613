"""Signs that a side is a piece of a web page, and not a sentence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.resources import conf
from bitextlake.text.buffers import Array, mask

_MARKUP = (
    r"(?i)</[a-z][a-z0-9]*>|<[a-z][a-z0-9]*( [a-z-]+ ?= ?[^<>]*)/?>|<(br|hr|p|b|i|li|ul|div|span|td|tr|h[1-6]) ?/?>"
    r"|<!--|\[/(url|b|i|img|quote|caption)\]|\{\{[^{}]*\}\}|\{ ?[a-z-]+: ?[^{}]+; ?\}"
)
_TRAIL = r"( (\||»|>|›|→|::) [^|»«>›→]+){2}|[^|｜]+[|｜][^|｜]+[|｜][^|｜]"
_URL = r"(?i)(https?://|www\.)[!-~]+|[a-z0-9._-]+@[a-z0-9-]+\.[a-z.]+"


def _any_of(name: str) -> str:
    return "(?i)" + "|".join(conf("boilerplate")[name])


_COOKIES, _NOTICES, _NAVIGATION = map(_any_of, ("cookies", "notices", "navigation"))


def boilerplate(sources: pa.Array, targets: pa.Array) -> pa.Array:
    """`markup`, `cookie_notice`, `navigation` or null, for each pair."""

    def either(pattern: str) -> Array:
        return mask(pc.match_substring_regex(sources, pattern)) | mask(pc.match_substring_regex(targets, pattern))

    cookies = either(_COOKIES)
    if cookies.any():  # A recipe mentions cookies too, but not a website.
        cookies &= either(_NOTICES)
    found = np.select([either(_MARKUP), cookies, either(f"{_NAVIGATION}|{_TRAIL}")], [1, 2, 3])
    return pa.array([None, "markup", "cookie_notice", "navigation"]).take(found)


def url_share(texts: pa.Array) -> Array:
    """The share of each text's characters that are in web and mail addresses."""
    shares = np.zeros(len(texts))
    rows = np.flatnonzero(mask(pc.match_substring_regex(texts, _URL)))
    chosen = texts.take(rows)
    rest = pc.utf8_length(pc.replace_substring_regex(chosen, _URL, "")).to_numpy()
    shares[rows] = 1 - rest / pc.utf8_length(chosen).to_numpy()
    return shares
