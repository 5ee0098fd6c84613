"""The rule on text that is damaged beyond repair."""

from typing import Any

from bitextlake.checks.rule import Rule


class Garbled(Rule):
    name, place = "garbled", 5
    meaning = "A side has lost characters to a wrong encoding."

    def fails(self, pairs: Any) -> Any:
        return pairs["garbled"]
