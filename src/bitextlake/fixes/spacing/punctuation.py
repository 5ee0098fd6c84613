"""Joins punctuation to the words that it belongs to.

sacremoses's detokeniser knows few of the world's quotation marks, apostrophes and stops, which leaves nothing for it to
do once those are dealt with.
"""

import re
import unicodedata
from collections.abc import Sequence

from bitextlake.fixes.spacing.quotes import BOTH, LEFT, QUOTES, RIGHT, quote_joins
from bitextlake.fixes.spacing.typography import Typography

STOPS = ".,،؛؟।॥۔։።፣။၊"
FULL_WIDTH = "，。、；：？！（）《》〈〉「」『』【】〔〕・"
INVISIBLE = "\u200b\u200c\u200d"

_FIXED = {
    **dict.fromkeys(f"{STOPS})]}}®™\u200e\u200f", LEFT),
    **dict.fromkeys("([{¿¡~", RIGHT),
    **dict.fromkeys(f"{FULL_WIDTH}{INVISIBLE}/_٫٬\u2011", BOTH),
}
_CLITIC = re.compile(r"n['’]t|['’](?:s|t|re|ve|ll|d|m)", re.IGNORECASE)
_WORD_END = re.compile(r"'(?!(?:em|till?|tis|twas|cause|bout|n)$)[^\W\d][-\w]*", re.IGNORECASE)
_TREEBANK_QUOTES = {"``": '"', "''": '"', "`": "'"}
_SCORE = re.compile(r"(?<!\d)\d\d? \d\d?(?![\d.,]?\d)")
_SLANG = {("gon", "na"), ("wan", "na"), ("got", "ta"), ("lem", "me"), ("gim", "me")}


def join_punctuation(words: Sequence[str], style: Typography) -> str:
    """Only takes spaces out."""
    tokens = ["", *words, ""]
    places = [at for at, token in enumerate(tokens) if token and not token.isalnum()]
    joins = {at: _joins(tokens, at, style) for at in places if tokens[at] not in QUOTES}
    if quotes := [at for at in places if at not in joins]:
        for at, join in quote_joins(tokens, quotes, style).items():
            joins[at] = 0 if style.is_french and tokens[at] in "«»‹›" else join
    if style.language in ("zh", "yue", "ja"):
        joins |= {at: BOTH for at in places if tokens[at] in ("“", "”", "…")}
    if style.language == "en":
        joins |= {
            at: LEFT for at, word in enumerate(tokens) if len(word) == 2 and (tokens[at - 1].lower(), word) in _SLANG
        }
        # Moses writes `o 'clock` and `Hawai 'i`, but the Treebank `a 'quoted word '`.
        quotes_singly = any(tokens[at][-1] == "'" for at in places)
        for at in places:
            if _WORD_END.fullmatch(tokens[at]) and tokens[at - 1][-1:].isalpha():
                joins[at] |= LEFT if not quotes_singly or tokens[at - 1] in ("o", "O", "d", "D") else 0
    for at in places:
        tokens[at] = _TREEBANK_QUOTES.get(tokens[at], tokens[at])
    spaces = [" "] * len(tokens)
    for at, join in joins.items():
        if join & LEFT:
            spaces[at - 1] = ""
        if join & RIGHT:
            spaces[at] = ""
    return "".join(map(str.__add__, tokens, spaces)).strip(" ")


def _joins(tokens: Sequence[str], at: int, style: Typography) -> int:
    before, token, after = tokens[at - 1 : at + 2]
    if (before, token, after) == ("ό", ",", "τι"):  # The one Greek word with a comma in it
        return BOTH
    if token in _FIXED:
        return _FIXED[token]
    if len(token) == 1:
        return _sign_joins(before, token, after, style)
    if not token.strip(".?!"):
        return RIGHT if not before else 0 if style.is_french and "." not in token else LEFT
    if token[0] == "-" and token[1].isalpha() and (before in QUOTES or before in (")", "%", "+")):
        return LEFT
    if style.hyphened_clitic.fullmatch(token):
        return LEFT if token[0] == "-" else RIGHT
    if _CLITIC.fullmatch(token):
        return 0 if style.apostrophe_before.match(f"{token[1:]} {after}") else LEFT
    if token[-1] in "'’" and style.apostrophe_inside.fullmatch(f"{token[-21:-1]} {after[:20]}"):
        return RIGHT
    return 0


def _sign_joins(before: str, sign: str, after: str, style: Typography) -> int:
    follows_number, precedes_number = before[-1:].isdigit(), after[:1].isdigit()
    if sign == ":" and (after == "/" or (follows_number and precedes_number and _SCORE.search(f"{before} {after}"))):
        return BOTH
    if sign in "?!:;":
        return 0 if style.is_french and before not in ("?", "!") else LEFT
    if sign == "…":
        return LEFT if before else RIGHT
    if sign in "%٪‰":
        if style.language == "tr" or (precedes_number and not follows_number):
            return RIGHT if precedes_number else 0
        return LEFT if follows_number and not style.spaces_percent else 0
    if sign == "+":
        return LEFT if "+" in (before, after) else 0  # C++
    if sign == "—":
        return BOTH if "—" in (before, after) else 0  # The two halves of a Chinese dash
    if sign == "–":
        return BOTH if follows_number and precedes_number else 0
    if sign == "&":
        return BOTH if before.isupper() and after.isupper() and len(before + after) < 4 else 0
    if sign == "@":
        return BOTH if "." in after[1:-1] else RIGHT
    if sign == "#":
        return RIGHT
    if sign == "°":
        return BOTH if after in ("C", "F") else LEFT
    if sign in "²³":
        return LEFT
    category = unicodedata.category(sign)
    if category == "Sc" and precedes_number:
        return BOTH if before in ("US", "A", "C", "HK", "NZ", "R") else 0 if follows_number else RIGHT
    return LEFT if category[0] == "M" else 0
