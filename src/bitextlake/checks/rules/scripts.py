"""The rule on the script of each side."""

from typing import Any

from bitextlake.checks.rule import WRONG_SCRIPT, Rule, either_side

_NAME_LETTERS, _SENTENCE_LETTERS = 8, 16
_CARRIED_OVER = 0.3
"""From this share of common 5-grams, a few Latin words are taken for a name that both sides have."""


class WrongScript(Rule):
    name, place = WRONG_SCRIPT, 15
    meaning = "A side is in a script that its language does not use, or not in the one that was asked for."

    def fails(self, pairs: Any) -> Any:
        return either_side(lambda side: ~pairs[f"{side}_script_fits"] & shows_its_script(pairs, side))


def shows_its_script(pairs: Any, side: str) -> Any:
    """Every language borrows names and abbreviations in Latin letters, and single letters such as π."""
    letters, is_latin = pairs[f"{side}_letters"], pairs[f"{side}_script"] == "Latn"
    is_text = (letters >= _SENTENCE_LETTERS) | ((letters >= _NAME_LETTERS) & (pairs["copied"] < _CARRIED_OVER))
    return (~is_latin & (letters > 1)) | is_text
