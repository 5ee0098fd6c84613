"""Text as the tokenisers of Moses, the Penn Treebank and spaCy leave it."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix, Use
from bitextlake.fixes.shipped.escapes import TREEBANK_BRACKETS
from bitextlake.fixes.spacing.hyphens import LANGUAGES_WITH_COMPOUNDS, join_hyphens
from bitextlake.fixes.spacing.need import has_unmistakable, shows_need
from bitextlake.fixes.spacing.punctuation import FULL_WIDTH, INVISIBLE, STOPS, join_punctuation
from bitextlake.fixes.spacing.remnants import signs_of_remnants, without_remnants
from bitextlake.fixes.spacing.typography import typography
from bitextlake.text.buffers import Array, mask

_LOWERED_BRACKETS = {name.lower(): bracket for name, bracket in TREEBANK_BRACKETS.items()}
_IN_WORD = r"""[^] .)"']"""
"""Some tokenisers leave brackets and quotes alone, and the stops that follow them."""
_WIDE_STOP = " [，。：；？！] |[）”》%] [，。]"
_ENGLISH_CLITIC = "[A-Za-z] (?:n't|'s|'re|'ll|'ve)(?:[ ,.?!]|$)"
"""No writer has these two."""
_LAST_QUOTE = '[a-z][.?!] "$'
"""It shows a side's need if it is common there, but not that the rest of its line is tokenised."""
_QUOTE_WITH_STOP = re.compile(r"(?<= )(''?|\")\.$")
_OVERWHELMING = 4


class Detokenise(Fix):
    name, place, use = "detokenise", 60, Use.IF_NEEDED
    meaning = "Joins punctuation and clitics to their words again, as in `does n't it ?`."

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._style = typography(language)
        stops = f"{STOPS}，。、？！" if self._style.is_french else f"{STOPS}，。、？！?!"
        others = "" if self._style.is_french else "|[:;»«]"
        percent = "" if self._style.spaces_percent else "|%"
        self._unmistakable = re.compile(f"{_WIDE_STOP}|{_ENGLISH_CLITIC}" if language == "en" else _WIDE_STOP)
        self._loose_stop = f"[^.] [{stops}](?: [^.]|$)"
        self._tight_stop = f"{_IN_WORD}(?:[,،] |[，。])|{_IN_WORD}{{4}}[{stops}]$"
        token = (
            rf"(?:[][{stops}(){FULL_WIDTH}{INVISIBLE}\"'„“”‘’¿¡]{others}{percent}|\.\.\.|``|''|-[lr][rsc]b-"
            r"|n['’]t|['’](?:s|t|re|ve|ll|d|m))(?: |$)|(?:[cdjlmnstCDJLMNST]|[qQ]u|[a-z]{1,3}ll)['’] "
        )
        self._loose = f"(?:^| )(?:{token})|[$£] [0-9]"
        # The last two for Python, which is several times as fast if a pattern starts with one of a few characters.
        self._find_loose = re.compile(f" (?:{token}|(?<=[$£] )[0-9])").findall
        self._find_tight = re.compile(
            f"[{stops}，。](?:(?<={_IN_WORD}[,،]) |(?<={_IN_WORD}[，。])|(?<={_IN_WORD}{{4}}[{stops}])$)"
        ).findall

    def signs(self) -> str:
        return " "

    def suspects(self, texts: pa.Array) -> Array:
        hyphen = "| - " if self.language in LANGUAGES_WITH_COMPOUNDS else ""
        signs = f"{self._loose}|{self._unmistakable.pattern}|{signs_of_remnants(self.language)}{hyphen}"
        return mask(pc.match_substring_regex(texts, signs))

    def repair(self, text: str) -> str:
        if self._is_tokenised(text):
            tokens = _QUOTE_WITH_STOP.sub(r"\1 .", text.replace("` `", "``")).split()
            text = join_punctuation([_LOWERED_BRACKETS.get(token, token) for token in tokens], self._style)
        return join_hyphens(without_remnants(text, self.language), self.language)

    def is_needed(self, sample: pa.Array) -> bool:
        unmistakable = f"{self._unmistakable.pattern}|{_LAST_QUOTE}"
        # Most sides are clean, and one pass over them is enough.
        lines = sample.filter(pc.match_substring_regex(sample, f"{unmistakable}|{self._loose_stop}"))
        if not len(lines):
            return False
        if has_unmistakable(mask(pc.match_substring_regex(lines, unmistakable)), len(sample)):
            return True
        lines = lines.filter(pc.match_substring_regex(lines, self._loose_stop))
        lines = lines.filter(pc.invert(pc.match_substring_regex(lines, self._tight_stop)))
        marks = mask(pc.count_substring_regex(lines, self._loose))
        # Many writers of Hindi and its neighbours put a space before their full stop, and before nothing else.
        others = marks - mask(pc.count_substring(lines, " ।"))
        return shows_need(marks[others > 0], len(sample), _OVERWHELMING)

    def _is_tokenised(self, text: str) -> bool:
        """The file may have ordinary lines too, and those the odd stray space."""
        loose = len(self._find_loose(f" {text}"))
        return (loose > 0 and loose > len(self._find_tight(text))) or bool(self._unmistakable.search(text))
