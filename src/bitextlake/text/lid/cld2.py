"""Google's Compact Language Detector 2. Its model is part of the library."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pyarrow as pa
import pycld2

from bitextlake.base.languages import language
from bitextlake.base.resources import conf
from bitextlake.text.buffers import mask
from bitextlake.text.lid.identifier import MIXED, RIGHT, SHORT, WRONG, Findings, Identifier, close_languages

MIXED_FROM_PERCENT = 30
"""A side is mixed when at least this much of it is in other languages."""

_DOUBTS = conf("languages")["cld2_doubts"]


@cache
def _codes() -> dict[str, str]:
    """Ours, by CLD2's, for the languages that it can detect."""
    codes = [code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES]
    return {code: standard for code in codes if (standard := language(code))}


def _detect(text: str, hint: str | None = None) -> Any:
    """The second argument says that the text is plain, and not HTML. Keywords would cost a tenth of the time."""
    try:
        return pycld2.detect(text, True, None, hint)
    except pycld2.error:  # It refuses control characters, and non-characters such as U+FDD0.
        return pycld2.detect("".join(filter(str.isprintable, text)), True, None, hint)


def likeliest(text: str) -> str | None:
    """The language, if CLD2 is sure of it."""
    reliable, _, parts = _detect(text)
    return _codes().get(parts[0][1]) if reliable else None


class Cld2(Identifier):
    name = "CLD2"
    fingerprint = f"pycld2 {version('pycld2')}"

    def languages(self) -> frozenset[str]:
        return frozenset(_codes().values())

    def identify(self, texts: pa.Array, expected: str) -> Findings:
        codes = _codes()
        own = {code: standard for code, standard in codes.items() if standard in close_languages(expected)}
        hint = min(own, key=lambda code: (codes[code] != expected, code))
        langs, detect = [], pycld2.detect
        for text in texts.cast(pa.binary()).to_pylist():
            try:  # Nearly every text ends here, and a call of our own would add a tenth.
                first, second, _ = detect(text, True)[2]
            except pycld2.error:
                first, second, _ = _detect(text.decode())[2]
            langs.append(None if second[2] else own.get(first[1]))

        outcomes, shares = np.full(len(texts), RIGHT), np.ones(len(texts))
        unsure = np.flatnonzero(mask(pa.array(langs, pa.string()).is_null()))
        doubts = _DOUBTS.get(expected, {})
        for row, text in zip(unsure.tolist(), texts.take(unsure).to_pylist(), strict=True):
            # A hint tips only close calls, which is the benefit of the doubt that a pair deserves.
            parts = _detect(text, hint)[2]
            ours = theirs = 0
            for _, code, percent, _ in parts:
                if code in own or (code in doubts and not re.search(doubts[code], text)):
                    ours += percent
                elif code in codes:
                    theirs += percent
            outcomes[row] = (MIXED if theirs >= MIXED_FROM_PERCENT else RIGHT) if ours else WRONG if theirs else SHORT
            langs[row], shares[row] = codes.get(parts[0][1]), ours / (ours + theirs or 1)
        return Findings(outcomes, pa.array(langs, pa.string()), shares)
