"""Chinese whose words a detokeniser has joined, but not all of its punctuation."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.fixes.fix import Fix, Use
from bitextlake.fixes.spacing.need import has_unmistakable
from bitextlake.fixes.spacing.unspaced import SCRIPTS
from bitextlake.text.buffers import Array, mask

_MARKS = "，。、；：？！（）《》〈〉「」『』【】"
_HALVED = "— —|… …"
_UNMISTAKABLE = f" [{_MARKS}“”] |{_HALVED}"
"""Writers do leave a space on one side of a mark, but not on both."""
_SUSPECT = rf" [{_MARKS}”)%]|[{_MARKS}“(] |{_HALVED}"
_NEEDLESS_SPACE = re.compile(
    rf" (?=[{_MARKS}”)]|— —|… …)|(?<=[{_MARKS}“(]) |(?<=— —|… …) |(?<=—) (?=—)|(?<=…) (?=…)"
    r"|(?<=”) (?![A-Za-z\d])|(?<![A-Za-z\d]) (?=“)|(?<=\d) (?=%(?![A-Za-z]))"
)


class WidePunctuation(Fix):
    name, place, use = "wide_punctuation", 75, Use.IF_NEEDED
    meaning = "Takes out the spaces around Chinese punctuation, as in `动荡 — — 他说 。`."

    def signs(self) -> str:
        return " " if self.language in ("zh", "yue") else ""

    def suspects(self, texts: pa.Array) -> Array:
        return mask(pc.match_substring_regex(texts, _SUSPECT))

    def repair(self, text: str) -> str:
        while re.search(_SUSPECT, text) and (joined := _NEEDLESS_SPACE.sub("", text)) != text:
            text = joined
        return text

    def is_needed(self, sample: pa.Array) -> bool:
        if not self.signs():
            return False
        lines = sample.filter(pc.match_substring_regex(sample, _UNMISTAKABLE))
        # Segmented lines are for `join_words`, which can tell the writer's own spaces from the segmenter's.
        letter = f"[{SCRIPTS[self.language].letters}]"
        return has_unmistakable(~mask(pc.match_substring_regex(lines, f"{letter} +{letter}")), len(sample))
