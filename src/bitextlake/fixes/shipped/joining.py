"""Text of a language that writes no spaces between its words, into which a segmenter has put them."""

import re
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix, Use
from bitextlake.fixes.shipped.escapes import MosesEscapes
from bitextlake.fixes.spacing.need import shows_need
from bitextlake.fixes.spacing.punctuation import join_punctuation
from bitextlake.fixes.spacing.typography import typography
from bitextlake.fixes.spacing.unspaced import SCRIPTS
from bitextlake.text.buffers import Array, mask
from bitextlake.text.normalise import safe
from bitextlake.text.repair import NEEDS_REPAIR

# jieba, PyThaiNLP and ICU give a real space as a token, so it comes out with a space on either side.
_REAL_SPACE = re.compile(r" [ \xa0\u3000]+ | (?:▁|<_>) ")
# MeCab gives only the wide ones so, and no segmenter cuts a Latin word but into its letters.
_NEEDLESS_SPACE = re.compile(r"(?<![A-Za-z]) | (?![A-Za-z])|(?<![A-Za-z]{2}) (?![A-Za-z]{2})")
_OVERWHELMING = 10


class JoinWords(Fix):
    name, place, use = "join_words", 70, Use.IF_NEEDED
    meaning = "Takes out the spaces that a segmenter put between Chinese, Japanese, Thai, Lao or Khmer words."
    reads_raw_text = True  # Normalising would make the real spaces look like the others.

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._style, self._escapes = typography(language), MosesEscapes(language)

    def signs(self) -> str:
        return " \t\xa0\u3000&" if self.language in SCRIPTS else ""

    def suspects(self, texts: pa.Array) -> Array:
        letter = f"[{SCRIPTS[self.language].letters}]"
        return mask(pc.match_substring_regex(texts, f"{letter}[\\s\xa0\u3000]|[\\s\xa0\u3000]{letter}|{NEEDS_REPAIR}"))

    def repair(self, text: str) -> str:
        script = SCRIPTS[self.language]
        parts = [part for part in map(safe, _REAL_SPACE.split(text)) if part]
        # What is left may look segmented too, as when every space was a wide one.
        while script.is_segmented(whole := " ".join(parts), len(parts) > 1):
            if self._escapes.repair(whole) != whole:
                break  # It needs its spaces to be undone, and then the text comes round again.
            if len(parts) > 1:
                joined = " ".join(_NEEDLESS_SPACE.sub("", part) for part in parts)
            else:
                joined = self._joined(whole)
            if joined == whole and len(parts) == 1:
                break
            text, parts = joined, [joined]
        return text

    def is_needed(self, sample: pa.Array) -> bool:
        if (script := SCRIPTS.get(self.language)) is None:
            return False
        lines = sample.filter(pc.match_substring_regex(sample, script.words_in_a_row))
        spaces = mask(pc.count_substring(lines, " "))
        is_plain = mask(pc.utf8_length(lines)) <= 1.25 * script.usual_word * (spaces + 1) + spaces
        return shows_need(spaces[is_plain], len(sample), _OVERWHELMING)

    def _joined(self, text: str) -> str:
        """For a line that does not show its real spaces."""
        script = SCRIPTS[self.language]
        words = join_punctuation(script.with_whole_words(text).split(" "), self._style).split(" ")
        return words[0] + "".join(
            f" {word}" if script.is_spaced(last, word) else word for last, word in pairwise(words)
        )
