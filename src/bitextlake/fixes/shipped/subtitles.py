"""What subtitle formats leave in a line."""

import re

from bitextlake.fixes.fix import Fix

_TAG = re.compile(r"\{\\an?\d+\}")


class SubtitleTags(Fix):
    name, place = "subtitle_tags", 50
    meaning = "Removes the override tags of subtitles."

    def signs(self) -> str:
        return "\\"

    def repair(self, text: str) -> str:
        return _TAG.sub("", text)
