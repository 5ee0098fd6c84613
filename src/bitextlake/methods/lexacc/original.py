"""The measure exactly as the 2012 program computed it, accidents included."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.methods.lexacc.dictionary import Stemmer, stemmed_table
from bitextlake.methods.lexacc.lexicon import Lexicon
from bitextlake.methods.lexacc.original_features import original_features
from bitextlake.methods.lexacc.words import CONTENT, FUNCTION, PUNCTUATION, Sentences, code_points, word_hashes
from bitextlake.text.buffers import Array, mask
from bitextlake.text.ragged import Ragged
from bitextlake.text.tokens import Tokens, lowered

DEFAULT_WEIGHTS = [0.45, 0.2, 0.15, 0.15, 0.05]
LEAST_PROBABILITY = 0.001

_DIACRITICS = {
    "ro": "ăâîșşțţ",
    "lv": "āčēģīķļņšūž",
    "lt": "ąčęėįšųūž",
    "et": "äõöüšž",
    "sl": "čšž",
    "hr": "čćđšž",
}
_GREEK_PAIRS = {"ου": "ou", "ού": "ou", "γγ": "ng"}
_GREEK = str.maketrans(
    dict(zip("αβγδεζηικλμνξοπρστυφωάέήίόύώϊϋΐΰ", "avgdeziiklmnxoprstyfoaeiioyoiyiy", strict=True))
    | {"θ": "th", "χ": "ch", "ψ": "ps"}
)


class OriginalLexacc:
    def __init__(self, lexicon: Lexicon) -> None:
        self._languages = [side.language for side in lexicon]
        self.weights = np.array([side.original_weights or DEFAULT_WEIGHTS for side in lexicon], np.float32)
        rows = [side.translations.filter(pc.field("probability") >= LEAST_PROBABILITY) for side in lexicon]
        entries = [[_listed(side[name].combine_chunks()) for name in ("word", "translation")] for side in rows]
        self._stemmers = []
        for side, (words, _), (_, translations) in zip(lexicon, entries, entries[::-1], strict=True):
            function_words, endings = (_listed(pa.array(w, pa.string())) for w in (side.function_words, side.endings))
            self._stemmers.append(Stemmer(pa.concat_arrays([words, translations]), function_words, endings, 1))
        self._tables = [
            stemmed_table(entries[at], rows[at]["probability"].to_numpy(), self._stemmers[:: 1 - 2 * at])
            for at in (0, 1)
        ]

    def features(self, sources: pa.Array, targets: pa.Array) -> Array:
        """For each pair, five features for each direction."""
        return original_features(*self._sentences(sources, 0), *self._sentences(targets, 1), *self._tables)

    def _sentences(self, texts: pa.Array, side: int) -> tuple[Sentences, Ragged]:
        lists = pa.array(map(_token_pattern().findall, texts.to_pylist()), pa.list_(pa.large_string()))
        words, _, offsets = tokens = Tokens.of(lists.flatten(), lists.offsets.to_numpy().astype(np.int64))
        lower, listed, stemmer = code_points(pc.utf8_lower(words)), code_points(_listed(words)), self._stemmers[side]
        spelt = pa.array([spelling(word, self._languages[side]) for word in words.to_pylist()], pa.string())
        is_mark, has_digit = (mask(pc.match_substring_regex(words, pattern)) for pattern in (r"^\pP+$", "[0-9]"))
        kinds = np.where(is_mark, PUNCTUATION, CONTENT) | FUNCTION * stemmer.is_function_word(word_hashes(*listed))
        hashes, stems = word_hashes(*lower), stemmer.stems(listed)
        return Sentences.of(tokens, np.diff(offsets), kinds, has_digit, hashes, code_points(spelt), stems), lower


def _listed(words: pa.Array) -> pa.Array:
    """As the lists and dictionaries are searched, in any language."""
    return lowered(words, "ro")


@cache
def _token_pattern() -> re.Pattern[str]:
    kept = ("L", "Nd", "M")
    flags = np.array([unicodedata.category(chr(point)).startswith(kept) for point in range(0x10000)])
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    word = "[_" + "".join(f"{chr(start)}-{chr(end - 1)}" for start, end in runs) + "]"
    return re.compile(rf"{word}(?:\S*{word})?|\S")


def spelling(word: str, language: str) -> str:
    """The form in which words are compared as cognates."""
    if language == "en":
        word = re.sub("(?i)h(?=[^aeiouy])", "", re.sub("(?i)ph", "f", word))
        return re.sub(r"([^aeiouyAEIOUY])\1", r"\1", word).lower()
    word = word.lower()
    if language == "el":
        return re.sub("ο[υύ]|γγ", lambda match: _GREEK_PAIRS[match[0]], re.sub("^μπ", "b", word)).translate(_GREEK)
    for letter in _DIACRITICS.get(language, ""):
        word = word.replace(letter, unicodedata.normalize("NFD", letter)[0].replace("đ", "d"))
    return word
