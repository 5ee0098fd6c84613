"""Whether a word or line that seems misread could be sound, in a language whose letters Latin-1 has."""

import re

from bitextlake.fixes.shipped.code_page.likelihood import log_likelihood
from bitextlake.text.alphabets import alphabet

_LANGUAGES = ("fr", "it", "es", "pt", "ca", "de", "da", "sv", "is", "fo", "et", "sq", "cs", "tr", "vi")
_NO_LETTERS = re.compile(r"[\W\d_]+")
_MARGIN = 8
"""In nats. Names and jargon make a line of any language look foreign."""
_V, _C = "[aeiouyáéíóúäöü]", "[b-df-hj-np-tv-xzç]"
_AFTER_C = f"(?<={_C})"

# Each pattern takes the letters that it excuses.
_IN_ANY_WORD = [
    # Signs, ordinals and units
    "^[^a-z]$|^[nm]?[ºª]s?$|^(?:sra?|dra?|art|av|apt|d)[ºª]$|^º[cfknsew]$|^(?:[cdhkmn]?m|in|ft|yd|mi|x)[³¹]$|^[a-z][¼¾]$",
    "^µ(?:[a-z]|mol|sv|torrent)$|®$|^»(?![aou])|(?<=[b-df-hj-nqtv-y])»$",
    # Between consonants, these stand for a vowel, while they are misreadings of consonants.
    rf"{_AFTER_C}(?:[æøåòí]|è(?![hjkw]))(?={_C})|{_AFTER_C}[èåòí]$|^[æøå](?={_C})|{_AFTER_C}á(?={_C})|{_AFTER_C}í(?=[ao]s?$)",
    # French, Italian, Spanish and Portuguese words that other languages borrow
    rf"[iuy]è(?=[rgv]|(?:[cdmt]|cl)es?$)|œ(?=[iu])|ñ(?={_V})|ã(?=[eo]s?$)|õ(?=es?$)|o[ûù]|aî|aï(?=[fsv])|ç(?=[ao]is|ade|on|[ãõ])",
    "[nl]hã|ê(?=tes?$|pes?$|t$)|û(?=lé)|uò$|iù$|ità$|^(?:così|voilà|là)$",
]
_IN_NAMES = [
    rf"[iu]è(?=s$|[blnpsz]es?$)|^è(?=[vz]e)|(?<=[hjlmnrs])ø(?=[ei])|øy|^.øe$|{_AFTER_C}[øæ]$|eå$|(?<=[hls])æ(?=i)",
    rf"(?<={_C}|[iu])[àìòù]$|{_AFTER_C}à(?={_C}|[io])|^[àò](?={_C})|oà|òa$|[ìù](?=n[gh]?$|i$)",
    rf"ã(?=[eoi]|$)|^{_C}{{0,2}}õ|jõ|õe|(?<=[aeou])ï|[ëáí]|ç(?={_V})|(?<={_V})ç|ý",
    rf"(?<={_C}|[iuy])ê(?=[lmnpqrtv]|s$|ch|$)|[âîû]",
    rf"(?<=[afgioruyáéíóúöæø])ð|eðv|^þ(?={_V}|[jrvæ])|þ(?=ing|[óúö])|^[©®±£¥¿¡µ](?=[a-z])|[¹³»]$",
]
_ONLY_ONCE = re.compile("[âîû][^âîû]*[âîû]|ý[^ý]*ý")
_in_any_word = re.compile("|".join(_IN_ANY_WORD)).finditer
_in_names = re.compile("|".join(_IN_NAMES)).finditer


def could_be_western(word: str, doubtful: list[int], as_name: bool) -> bool:
    """Whether Western spelling explains the letters at the `doubtful` places. Names get more leeway."""
    word = word.lower()
    letters = {char for char in word if "à" <= char <= "ÿ"}
    if _ONLY_ONCE.search(word) or not any(letters <= known for known in map(_alphabet, _LANGUAGES)):
        return False
    matches = [*_in_any_word(word), *(_in_names(word) if as_name else ())]
    return {at for match in matches for at in range(*match.span())}.issuperset(doubtful)


def is_likelier_foreign(misread: str, text: str, locale: str) -> bool:
    """Whether a line as it stands looks more like another language than its repair, `text`, looks like its own."""
    letters = {
        old for old, new in zip(misread, text, strict=True) if not old.isascii() and (old.isalpha() or new.isalpha())
    }
    others = [other for other in (*_LANGUAGES, "ro") if other != locale and letters <= _alphabet(other)]
    if not (letters and others):
        return False
    as_it_stands, repaired = (_NO_LETTERS.sub(" ", each).strip() for each in (misread, text))
    return max(log_likelihood(as_it_stands, other) for other in others) > log_likelihood(repaired, locale) + _MARGIN


def _alphabet(language: str) -> frozenset[str]:
    return alphabet(language, "Latn")
