"""How languages differ in the spaces around their punctuation."""

import re
from dataclasses import dataclass
from functools import cache

_FRENCH = {"fr", "br", "oc", "wa", "co", "kab"}
_SPACED_PERCENT = {*_FRENCH, "cs", "sk", "de", "sv", "fi", "no", "nb", "nn", "da", "lt", "sl", "es"}
_GUILLEMETS_POINT_IN = {"de", "da", "sl", "hr", "cs", "sk", "hu", "pl", "sr", "bs"}
_HIGH_QUOTE_CLOSES = {"de", "cs", "sk", "sl", "lt", "et", "is", "bg", "mk", "ka"}

# The patterns below see a word, a space and the next word.
_VOWEL = "[aeiouyhàâäéèêëíìîïóòôöúùûüœæ]"
_ROMANCE = rf"(?:[cdjlmnst]|\w*qu|aujourd|prud) (?:{_VOWEL}|[«“]).*"
_ITALIAN_ELIDED = r"[cdlmnstv]|\w*ll|\w*un|anch|[cd]o[msv]|quest|senz|tutt|mezz|\w+[ae]nt"
_ITALIAN = rf"(?:{_ITALIAN_ELIDED}) (?:{_VOWEL}|[\d«“]|(?-i:[A-Z]{{2}})).*"
_AFTER_NAME = r"(?-i:\S*[A-ZÇĞİÖŞÜ\d%]\S* [a-zçğıöşüə].*)"
_APOSTROPHE_INSIDE = {
    "tr": _AFTER_NAME,
    "az": _AFTER_NAME,
    "lt": r"\w+ (?:[aiu]s|[oaąeu]|os|ui|ai|u?ose)",
    "en": r"\w+ (?:re|ve|ll|d|m|am|all|clock)",
    "fr": _ROMANCE,
    "oc": _ROMANCE,
    "ca": rf"{_ROMANCE}|\w+ (?:[lmnt]|ls|ns|hi|ho)",
    "it": _ITALIAN,
    "mt": r"(?:\w+-)?[bfmstx] \w.*",
    "ga": r"[bdm] \w.*",
    "cy": r"\w+ (?:[rniwmu]|ch|th)",
    "sq": r"[tsmç] \w.*",
    "uk": r"\w*[бвгдзкмнпрстфх] [яюєї].*",
    "be": r"\w+ [еёюяі].*",
    "uz": r"\w*[og] \w.*",
}
# These see the two words that follow an apostrophe.
_APOSTROPHE_BEFORE = {
    "en": r"(?:\d0s|em|til|tis) ",
    "nl": r"[tnk] |s (?:avonds|ochtends|morgens|middags|nachts|werelds|lands)|s-",
    "af": r"n ",
    "mt": r"i?l ",
}
_BEFORE_LAST_APOSTROPHE = {"mt": "a", "it": "aeiou", "el": "πστθφμλνρκι", "en": "sn"}
_PREFIX = {"ar": "و|[وف]?[بلك]ـ?|الـ", "he": "[והבלמשכ]{1,2}", "mt": r"\w{1,5}-"}
ROMANIAN_CLITIC = "a[mrușişț]?|a[țţ]i|o|i|l|mi|[țţșş]i|[mv]ă|ne|le|se|te"
# spaCy cuts these off with their hyphens.
_HYPHENED_CLITIC = {
    "ro": rf"-(?:{ROMANIAN_CLITIC}|[nsş]|[șş]i|ul|ului|uri|urile|urilor|lea|lor)"
    r"|(?:[a-zș]|[mnlțţșş][eiu]|[îdp]\w*ntr|[dp]e|c[eă]|s[ăe])-",
    "fr": r"-(?:t|ce|ci|là|y|en|je|tu|ils?|elles?|on|[nv]ous|[mt]oi|les?|la|lui|leur|mêmes?)",
}


@dataclass(frozen=True)
class Typography:
    language: str
    is_french: bool
    """Whether a space stands before `?!:;` and inside guillemets."""
    spaces_percent: bool
    opening_quotes: str
    """Those that open a quotation if nothing in the line tells."""
    sets_off_endings: bool
    """Whether an apostrophe stands between a foreign word and its ending."""
    before_last_apostrophe: tuple[str, ...]
    """The letters after which a word may end in an apostrophe."""
    prefix: re.Pattern[str]
    """What is written together with a quotation that follows it."""
    apostrophe_before: re.Pattern[str]
    apostrophe_inside: re.Pattern[str]
    hyphened_clitic: re.Pattern[str]


@cache
def typography(language: str) -> Typography:
    opening = "»›" if language in _GUILLEMETS_POINT_IN else "«‹"
    # English and French names turn up in every language.
    apostrophes = [r"\S*[\w.] s|\w*n t|[odl] (?-i:[A-Z]).*", *filter(None, [_APOSTROPHE_INSIDE.get(language)])]
    return Typography(
        language,
        is_french=language in _FRENCH,
        spaces_percent=language in _SPACED_PERCENT,
        opening_quotes=opening if language in _HIGH_QUOTE_CLOSES else f"{opening}“‘",
        sets_off_endings=language in ("tr", "az", "pl", "et", "fi", "lt"),
        before_last_apostrophe=tuple(_BEFORE_LAST_APOSTROPHE.get(language, "sxz")),
        prefix=re.compile(_PREFIX.get(language, "(?!)")),
        apostrophe_before=re.compile(_APOSTROPHE_BEFORE.get(language, "(?!)"), re.IGNORECASE),
        apostrophe_inside=re.compile("|".join(apostrophes), re.IGNORECASE),
        hyphened_clitic=re.compile(_HYPHENED_CLITIC.get(language, "(?!)"), re.IGNORECASE),
    )
