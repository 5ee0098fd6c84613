"""Tokens that remember where a text had no space, so that joining them gives ordinary text in any language."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from bitextlake.text.tokens import (
    DIGIT,
    HAN,
    LETTER,
    MARK,
    NUMBER_MARK,
    SEGMENTED,
    SYMBOL,
    UNSPACED,
    character_kinds,
)

JOINER = "￭"
"""Stands on the side of a token that had no space. Punctuation takes it where it can, so that words stay alike."""

# On a text in which each character is the digit of its kind.
_WORD = f"(?:[{LETTER}{DIGIT}{MARK}]|(?<={DIGIT}){NUMBER_MARK}(?={DIGIT}))+"
_SINGLE = f"[{SYMBOL}{NUMBER_MARK}{UNSPACED}{HAN}]{MARK}*"
_FIRST_WORD = re.compile(r"[^\W_]+")
_TOKENS = {False: re.compile(f"{_WORD}|{_SINGLE}"), True: re.compile(f"{_WORD}|({HAN}+)|{_SINGLE}")}


def split(text: str, language: str) -> list[str]:
    has_words = language in SEGMENTED
    return [token for chunk in text.replace(JOINER, "■").split() for token in _pieces(chunk, has_words)]


@lru_cache(2**17)
def _pieces(chunk: str, han_has_words: bool) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    kinds = (character_kinds()[list(map(ord, chunk))] + ord("0")).tobytes().decode()
    pieces = []
    for match in _TOKENS[han_has_words].finditer(kinds):
        piece = chunk[match.start() : match.end()]
        pieces += _segmented(piece) if match.lastindex else [piece]
    for at, (left, right) in enumerate(pairwise(list(map(_kind, pieces)))):
        if right == SYMBOL or (left == UNSPACED and right == LETTER) or left == right == LETTER:
            pieces[at + 1] = JOINER + pieces[at + 1]
        elif not left == right == UNSPACED:
            pieces[at] += JOINER
    return pieces


def _segmented(han: str) -> list[str]:
    import rjieba  # noqa: PLC0415

    return list(rjieba.cut(han))


def _kind(token: str) -> int:
    kind = character_kinds()[ord(token[0])]
    return SYMBOL if kind in (SYMBOL, NUMBER_MARK) else UNSPACED if kind in (UNSPACED, HAN) else LETTER


def join(tokens: Sequence[str]) -> str:
    """Words of the scripts without spaces get none between them."""
    parts = list(tokens[:1])
    for left, right in pairwise(tokens):
        is_tight = left.endswith(JOINER) or right.startswith(JOINER) or _kind(left) == _kind(right) == UNSPACED
        parts.append(right if is_tight else f" {right}")
    return "".join(parts).replace(JOINER, "")


def as_copies(tokens: Sequence[str]) -> list[str]:
    """Each as it is copied into another language. A name or number need not keep touching an unspaced script."""
    kinds = [SYMBOL, *(_kind(token.lstrip(JOINER)) for token in tokens), SYMBOL]
    return [
        token.strip(JOINER) if kind == LETTER and UNSPACED in (before, after) else token
        for token, before, kind, after in zip(tokens, kinds, kinds[1:], kinds[2:], strict=False)
    ]


def first_word(tokens: Sequence[str]) -> int | None:
    """The place of the token that a sentence's capital letter belongs to."""
    return next((at for at, token in enumerate(tokens) if token.lstrip(JOINER)[:1].isalnum()), None)


def starts_in_lower_case(text: str) -> bool:
    """A name such as iPhone does not count."""
    return bool((word := _FIRST_WORD.search(text)) and word[0][0].islower() and word[0].islower())


def capitalised(text: str, language: str) -> str:
    if not (word := _FIRST_WORD.search(text)) or not starts_in_lower_case(text):
        return text
    at = word.start()
    return text[:at] + ("İ" if text[at] == "i" and language in ("tr", "az") else text[at].title()) + text[at + 1 :]
