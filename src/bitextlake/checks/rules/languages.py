"""Rules on the language of each side."""

from typing import Any

from pydantic import Field

from bitextlake.checks.rule import Rule, Share, either_side


class LanguageRule(Rule):
    min_letters: int = Field(
        16, ge=16, description="The language of a side with fewer letters does not count, unless it is Cantonese."
    )

    def is_found(self, pairs: Any, side: str, outcome: str) -> Any:
        # Cantonese is told by words of its own, which are as certain in a short side.
        counts = (pairs[f"{side}_letters"] >= self.min_letters) | (pairs[f"{side}_lang"] == "yue")
        return (pairs[f"{side}_language"] == outcome) & counts


class WrongLanguage(LanguageRule):
    name, place = "wrong_language", 10
    meaning = "A side is in another language."

    def fails(self, pairs: Any) -> Any:
        return either_side(lambda side: self.is_found(pairs, side, "wrong"))


class MixedLanguage(LanguageRule):
    name, place = "mixed_language", 20
    meaning = "Much of a side is in another language."
    min_language_share: Share = Field(0.7, description="A mixed side fails below this share of its language.")

    def fails(self, pairs: Any) -> Any:
        return either_side(
            lambda side: self.is_found(pairs, side, "mixed") & (pairs[f"{side}_share"] < self.min_language_share)
        )


class Untranslated(Rule):
    name, place = "untranslated", 30
    meaning = "The target is wholly or largely a copy of the source."
    max_copied: Share = Field(0.6, description="A pair is untranslated from this share of common 5-grams.")

    def fails(self, pairs: Any) -> Any:
        is_explained = pairs["close_languages"] | pairs["only_names_copied"]
        return (pairs["copied"] >= 1) | ((pairs["copied"] >= self.max_copied) & ~is_explained)
